create type tier as enum ('basic', 'gold');
alter table pgbench_accounts alter tier drop default,
  alter tier type tier using case when aid % 100 = 0 then 'gold' else tier end::tier;
