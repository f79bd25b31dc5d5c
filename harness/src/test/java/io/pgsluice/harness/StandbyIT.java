package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.harness.stack.LocalPostgres;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Workload;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A source that reads a standby. */
class StandbyIT {
  @Test
  void syncsAndTheLogComeFromAStandbyUnderWritesAndThroughItsPromotion() {
    String tables =
        "create table counts (id int primary key, n int, changed_at timestamptz); insert into"
            + " counts select g, 0, now() from generate_series(1, 3000) g; create table bag (n"
            + " int); alter table bag replica identity full;create table fresh (like counts"
            + " including all); create table since (like counts including all); create publication"
            + " shared for table counts, bag";
    try (OwnServers servers = OwnServers.start(tables);
        LocalPostgres standby = TestStack.STACK.newServer("logical")) {
      Replication replication = servers.replication();
      standby.follow(servers.source());
      boolean decodes = replication.source().majorVersion() >= 16;
      replication.setSource(
          "dsn="
              + standby.address().dsn(replication.name())
              + "\n"
              + "publication=shared\n"
              + "chunk.rows=50\n"
              + "table.fresh.sync=full_refresh\n"
              + "table.since.sync=incremental\n"
              + "cursor=changed_at\n"
              + "schedule.every=1s");
      assertThatThrownBy(replication::start)
          .hasMessageContaining(decodes ? "hot_standby_feedback" : "from Postgres 16 on");
      standby.address().execute("postgres", "alter system set hot_standby_feedback = on");
      standby.address().execute("postgres", "select pg_reload_conf()");
      replication.setSource(decodes ? "sync=cdc" : "sync=full_refresh");
      try (Workload first = writes(replication, 0);
          Workload second = writes(replication, 1)) {
        replication.start();
        replication.eventually(
            () -> {
              if (decodes) {
                replication.source().execute("select pg_log_standby_snapshot()");
              }
              assertThat(replication.target().test("select true from counts, bag limit 1"))
                  .isTrue();
            });
        assertThat(List.of(first.transactions(), second.transactions()))
            .allMatch(count -> count > 0);
      }
      replication.awaitEqual();
      standby.address().execute("postgres", "select pg_promote()");
      replication.failOverTo(standby.address());
      replication
          .source()
          .execute(
              "update counts set n = -1 where id = 1; insert into bag values (-1); insert into"
                  + " since values (-1, 0, now())");
      replication.awaitEqual();
      replication.close();
      replication.failOverTo(servers.source().address());
    }
  }

  /** Two of these keep a transaction open below a snapshot's end. */
  private static Workload writes(Replication replication, int parity) {
    Random random = new Random(parity);
    return new Workload(
        replication.newSourceSession(),
        () ->
            """
            update counts set n = n + 1 where id %% 100 = %1$d; insert into bag values (%1$d); select pg_sleep(0.01);
            insert into fresh values (%1$d, 0) on conflict (id) do update set n = fresh.n + 1;
            insert into since values (%1$d, 0, now()) on conflict (id) do update set n = since.n + 1, changed_at = now()\
            """
                .formatted(2 * random.nextInt(50) + parity));
  }
}
