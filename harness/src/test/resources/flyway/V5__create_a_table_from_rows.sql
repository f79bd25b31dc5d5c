create table regions as select bid, 'region ' || bid as name from pgbench_branches;
alter table regions add primary key (bid);
