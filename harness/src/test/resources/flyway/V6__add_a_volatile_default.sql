alter table pgbench_tellers add badge uuid default gen_random_uuid();
