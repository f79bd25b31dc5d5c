package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Cli;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.harness.stack.Workload;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.ledger.Fence;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CutoverIT {
  private static final String APP =
      """
      create role @_app login password 'hush';
      create table orders (id bigserial primary key, note text);
      alter table orders owner to @_app;
      """;

  @Test
  void refusesWhatIsNotAcknowledgedAndShutsOutStragglers() {
    try (Replication shop =
        TestStack.mirror(
            APP
                + "create materialized view totals as select count(*) from orders; create table"
                + " skipped (id int primary key); select lo_create(0)")) {
      Cli cli = new Cli(shop);
      cli.declare(
          "source: {ref: db, exclude: [skipped], config: {roles: '"
              + shop.name()
              + "_*'}}\ndestination: {ref: db, layout: mirror, config: {views.refresh: false}}");
      cli.expect(0, "apply");
      cli.expect(0, "verify --wait");
      String all = " --acknowledge passwords,Empty_Views,not-carried";
      shop.eventually(
          () ->
              assertThat(cli.expect(0, "cutover --dry-run" + all).out())
                  .contains("Nothing blocks"));
      assertThat(cli.expect(1, "cutover --writes-stopped").out())
          .doesNotContain("safe")
          .contains(
              "Login \"" + shop.name() + "_app\" has no password",
              "REFRESH MATERIALIZED VIEW public.totals",
              "large objects",
              "The rows of public.skipped");
      shop.target().execute("insert into orders values (-1)");
      assertThat(cli.expect(1, "cutover --writes-stopped" + all).out())
          .contains("public.orders: 1 difference");
      shop.target().execute("delete from orders");
      assertThat(cli.expect(1, "cutover --stop-with false" + all).err())
          .contains("Nothing is sealed");

      shop.source()
          .execute("insert into orders (note) values ('last'); select nextval('orders_id_seq')");
      try (SessionHolder late = shop.newSourceSession()) {
        // It commits only once the cutover waits for it, and no trigger tells of a role.
        late.get().execute("begin; alter role " + shop.name() + "_app connection limit 7");
        Path stopped = cli.folder().resolve("stopped");
        CompletableFuture<Cli.Result> cutover =
            CompletableFuture.supplyAsync(
                () -> cli.expect(0, "cutover" + all, "--stop-with", "touch '" + stopped + "'"),
                job -> new Thread(job).start());
        shop.eventually(() -> assertThat(stopped).exists());
        long batch = new Fence(shop.target(), shop.sinkName(), shop.name()).applied().batch();
        shop.eventually(
            () ->
                assertThat(new Fence(shop.target(), shop.sinkName(), shop.name()).applied().batch())
                    .isGreaterThan(batch + 1));
        late.get().execute("commit");
        assertThat(cutover.join().out()).contains("It is safe");
      }
      assertThat(
              shop.target()
                  .text(
                      "select rolconnlimit from pg_roles where rolname = ?", shop.name() + "_app"))
          .isEqualTo("7");
      assertThat(shop.target().text("insert into orders (note) values ('new') returning id"))
          .isEqualTo("3");
      assertThat(cli.expect(0, "status").out()).contains("cut over");
      assertThat(
              shop.source()
                  .texts(
                      "select slot_name from pg_replication_slots where database ="
                          + " current_database() union all select evtname from pg_event_trigger"))
          .isEmpty();

      shop.source().execute("insert into orders (note) values ('straggler')");
      assertThat(cli.expect(1, "apply").out())
          .contains("A cutover has made this database the primary");
      assertThat(cli.expect(1, "reset").err()).contains("is cut over");
      TestStack.reset(shop.sourceName());
      shop.connect().resume(shop.sinkName());
      assertThat(TestStack.awaitFailure(shop.sinkName()))
          .contains("A cutover has made this database the primary");
      assertThat(shop.target().texts("select id || note from orders order by id"))
          .containsExactly("1last", "3new");
      assertThat(cli.expect(1, "status").out()).contains("still runs or holds WAL");
      cli.expect(0, "delete --yes");
    }
  }

  @Test
  void losesNoWriteUnderLoadAndStartsTheWayBack() {
    try (Replication shop =
        TestStack.replication(
            TestStack.STACK.source(),
            TestStack.STACK.newServer("logical").address(),
            "create table orders (id bigserial primary key, note text); create table log (n"
                + " int)")) {
      Cli cli = new Cli(shop);
      cli.declare(
          "source: {ref: db, config: {roles.capture: false}}\n"
              + "destination: {ref: db, layout: mirror}");
      cli.expect(0, "apply");
      cli.expect(0, "verify --wait");
      Path stopped = cli.folder().resolve("stopped");
      try (Workload writes =
          new Workload(
              shop.newSourceSession(),
              () ->
                  (Files.exists(stopped)
                          ? ""
                          : "insert into orders (note) values ('old'); insert into log values (1);")
                      + "select pg_sleep(0.005)")) {
        shop.eventually(
            () -> cli.expect(0, "cutover --dry-run --no-verify --acknowledge not-carried"));
        assertThat(
                cli.expect(
                        0,
                        "cutover --reverse --acknowledge not-carried -o json",
                        "--stop-with",
                        "touch '" + stopped + "'")
                    .json()
                    .path("safe")
                    .asBoolean())
            .isTrue();
        assertThat(writes.transactions()).isPositive();
      }
      String rows = "select id || note from orders union all select count(*)::text from log";
      assertThat(shop.target().texts(rows))
          .containsExactlyInAnyOrderElementsOf(shop.source().texts(rows))
          .hasSizeGreaterThan(10);

      shop.target()
          .execute(
              "insert into orders (note) values ('new'); update orders set note = 'changed' where"
                  + " id = 1; delete from log where ctid = (select min(ctid) from log)");
      TestStack.awaitSame(shop, rows, rows);
      assertThat(cli.exactly("verify", shop.name() + "-back").out()).contains("2 tables, 2 equal");
      assertThat(cli.exactly("delete", shop.name() + "-back", "--yes").out())
          .contains("Dropped slot");
    }
  }
}
