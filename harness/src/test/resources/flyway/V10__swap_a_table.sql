lock pgbench_branches;
create table branches_next (bid int primary key, bbalance bigint, opened date default current_date);
insert into branches_next select bid, bbalance from pgbench_branches;
drop table pgbench_branches;
alter table branches_next rename to pgbench_branches;
