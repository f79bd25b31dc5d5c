alter table pgbench_history drop filler;
