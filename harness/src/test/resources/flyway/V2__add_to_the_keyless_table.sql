alter table pgbench_history add channel text default 'teller';
