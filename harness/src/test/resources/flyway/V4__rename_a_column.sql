alter table pgbench_accounts rename filler to note;
