package io.pgsluice.harness.trial;

import java.util.Random;

/**
 * A made-up bank with keyed, keyless and TOASTed tables. What leaves the accounts goes into the
 * entries in the same transaction, so a torn, lost or repeated change unbalances the books.
 */
public final class Bank {
  /** Zero in every state of the source. */
  public static final String IMBALANCE =
      """
      select (select coalesce(sum(balance), 0) from accounts where not _sluice_deleted)
        + (select coalesce(sum(amount), 0) from entries where not _sluice_deleted)\
      """;

  private final int accounts;
  private final Random random;

  public Bank(int accounts, long seed) {
    this.accounts = accounts;
    this.random = new Random(seed);
  }

  public String schemaAndRows() {
    return """
    create table accounts (id int primary key, balance bigint not null, contract text);
    alter table accounts alter contract set storage external;
    insert into accounts select g, 0, case when g %% 50 = 0 then repeat(md5(g::text), 100) end from generate_series(1, %d) g;
    create table entries (account int, amount bigint not null);
    alter table entries replica identity full;
    create index on entries (account);
    insert into entries select g %% 1000, 0 from generate_series(1, 5000) g;
    create table cards (account int, name text, uses int not null, primary key (account, name));
    analyze\
    """
        .formatted(accounts);
  }

  /** Followed by a pause, which sets the load. */
  public String transaction(double pauseSeconds) {
    return "begin; " + statements() + "; commit; select pg_sleep(" + pauseSeconds + ")";
  }

  private String statements() {
    // One in two has a contract, which is out of line.
    int id = 25 * (1 + random.nextInt(accounts / 25));
    String row = " where id in (" + id + ", " + -id + ")";
    int slot = random.nextInt(1000);
    String entry = " where ctid = (select ctid from entries where account = " + slot + " limit 1)";
    int amount = random.nextInt(100);
    if (random.nextInt(2000) == 0) {
      return random.nextBoolean()
          ? "truncate cards"
          : "lock entries; create temp table total on commit drop as select 0,"
              + " coalesce(sum(amount), 0) from entries; truncate entries; insert into entries"
              + " table total";
    }
    return switch (random.nextInt(10)) {
      case 0 ->
          "with gone as (delete from accounts"
              + row
              + " returning balance) insert into entries select "
              + slot
              + ", balance from gone";
      case 1 ->
          "insert into accounts values ("
              + id
              + ", 0, repeat('"
              + amount
              + "', 3000)) on conflict (id) do update set contract = excluded.contract";
      case 2 ->
          "update accounts a set id = -id"
              + row
              + " and not exists (select from accounts where id = -a.id)";
      case 3 -> "update entries set account = " + random.nextInt(1000) + entry;
      case 4 ->
          "with gone as (delete from entries"
              + entry
              + " returning amount) insert into accounts as a select "
              + id
              + ", amount from gone on conflict (id) do update set balance = a.balance +"
              + " excluded.balance";
      case 5 ->
          "insert into cards as c values ("
              + slot
              + ", 'card "
              + amount % 3
              + "', 1) on conflict (account, name) do update set uses = c.uses + 1";
      default ->
          "with paid as (update accounts set balance = balance - "
              + amount
              + row
              + " returning "
              + slot
              + ", "
              + amount
              + ") insert into entries table paid";
    };
  }
}
