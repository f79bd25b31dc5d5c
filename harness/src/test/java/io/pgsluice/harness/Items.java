package io.pgsluice.harness;

import io.pgsluice.harness.stack.Replication;

/** A keyed table and a keyless one, in which a change that is repeated or lost shows. */
final class Items {
  static final String TABLES =
      """
      create table items (id int primary key, v text);
      insert into items select g, 'first' from generate_series(1, 20) g;
      create table events (item int);
      alter table events replica identity full;
      insert into events values (0);
      """;

  private Items() {}

  /** A delete, an update and an insert. Each round from 1 to 10 takes other rows. */
  static void change(Replication replication, int round) {
    replication
        .source()
        .execute(
            """
            delete from items where id = %1$d; update items set v = 'changed' where id = 10 + %1$d;
            insert into items values (100 + %1$d, 'new'); insert into events values (%1$d)\
            """
                .formatted(round));
  }

  static void changeAndAwait(Replication replication, int round) {
    change(replication, round);
    replication.awaitEqual();
  }
}
