alter table pgbench_accounts alter abalance type bigint;
