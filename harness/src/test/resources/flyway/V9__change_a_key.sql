alter table pgbench_tellers drop constraint pgbench_tellers_pkey, add primary key (tid, bid);
