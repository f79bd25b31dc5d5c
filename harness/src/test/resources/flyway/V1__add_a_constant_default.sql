alter table pgbench_accounts add tier text not null default 'basic';
