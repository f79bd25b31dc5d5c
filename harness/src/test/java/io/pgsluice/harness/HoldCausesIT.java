package io.pgsluice.harness;

import static io.pgsluice.harness.HoldScenes.HOLDS;
import static io.pgsluice.harness.HoldScenes.TABLE;
import static io.pgsluice.harness.HoldScenes.ask;
import static io.pgsluice.harness.HoldScenes.forEach;
import static io.pgsluice.harness.TestStack.awaitRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.harness.stack.Replication;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Holds that no policy asks for: the target cannot take a change or a value. */
class HoldCausesIT {
  @Test
  void valueThatDoesNotFitHoldsItsCellAlone() {
    try (Replication replication = TestStack.loaded(TABLE.formatted("t"))) {
      replication.target().execute("alter table t alter n type smallint");
      replication
          .source()
          .execute("insert into t values (3, 'big', 100000), (4, 'fits', 4), (5, 'mend', 200000)");
      awaitRows(replication, "select held, source_column from " + HOLDS, "(cells,n)");
      replication.source().execute("update t set n = 5 where id = 5");
      awaitRows(replication, "select v, n from t where id > 2", "(big,)", "(fits,4)", "(mend,5)");
      ask(replication, "release_hold", "true");
      replication.awaitEqual();
    }
  }

  @Test
  void valueIsNeverRoundedToATypeThatWasGivenByHand() {
    try (Replication replication =
        TestStack.loaded("create table t (id int primary key, n numeric(9,3))")) {
      replication.target().execute("alter table t alter n type numeric(9,1)");
      replication.source().execute("insert into t values (1, 1.5), (2, 1.125)");
      awaitRows(replication, "select id, n from t", "(1,1.5)", "(2,)");
      ask(replication, "discard_hold", "true");
      replication.source().execute("update t set n = 2.125 where id = 2");
      awaitRows(replication, "select asked from " + HOLDS, "()");
      replication
          .source()
          .execute("update t set n = 3.125 where id = 2; insert into t values (3, 3)");
      awaitRows(replication, "select id, n from t", "(1,1.5)", "(2,)", "(3,3.0)");
      ask(replication, "release_hold", "true");
      replication.awaitEqual();
    }
  }

  @Test
  void lockViewAndColumnLimitAreHoldsThatEndWithTheirCause() {
    List<String> tables = List.of("locked", "viewed", "wide");
    try (Replication replication = TestStack.loaded(forEach(tables, TABLE));
        Session reader = replication.newTargetSession().get()) {
      replication
          .target()
          .execute(
              "create view report as select v from viewed; alter table wide "
                  + Sql.list(1594, i -> "add c" + i + " int"));
      reader.execute("begin; table locked");
      replication
          .source()
          .execute(
              """
              alter table locked add extra int default 5; update locked set extra = 6, n = 7 where id = 1;
              alter table viewed alter v type text; update viewed set v = 'much more' where id = 1;
              alter table wide add extra int default 5
              """);
      replication.target().execute("set statement_timeout = '5s'");
      awaitRows(replication, "select n from locked", "(7)", "(2)");
      awaitRows(
          replication,
          "select source_table, substring(reason from 'locked;|a view|1600') from " + HOLDS,
          "(locked,locked;)",
          "(viewed,\"a view\")",
          "(wide,1600)");
      ask(replication, "discard_hold", "source_table = 'wide'");
      reader.execute("commit");
      replication.target().execute("drop view report");
      replication.source().execute("alter table wide drop extra");
      replication.awaitEqual();
      awaitRows(replication, "table " + HOLDS);
    }
  }

  @Test
  void keylessTableIsHeldWholeThroughLaterChanges() {
    try (Replication replication =
        TestStack.replication(
            "create table bag (n float4, v text); alter table bag replica identity full; insert"
                + " into bag values (0.1, 'é'), (0.1, 'é'), ('NaN', null); create table log (like"
                + " bag); alter table log replica identity full; insert into log table bag")) {
      replication.setSink("schema.policy=block\ntable.log.write.mode=append");
      replication.start();
      replication.awaitEqual();
      List<String> tables = List.of("bag", "log");
      replication
          .source()
          .execute(
              forEach(
                  tables,
                  "alter table %1$s add a int default 1; delete from %1$s where ctid = '(0,1)'"));
      awaitRows(replication, "select held from " + HOLDS, "(table)", "(table)");
      replication
          .source()
          .execute(
              forEach(
                  tables,
                  "alter table %1$s add b int default 2; insert into %1$s values (3, 'c', 3, 3)"));
      ask(replication, "release_hold", "true");
      replication.source().execute(forEach(tables, "delete from %s where v is null"));
      replication.eventually(
          () -> {
            replication
                .target()
                .texts(
                    "select pgsluice.release_hold(id)::text from "
                        + HOLDS
                        + " where asked is null");
            assertThat(
                    replication
                        .target()
                        .texts(
                            "select concat(n, v, a, b) from bag where not _sluice_deleted union all"
                                + " select concat(n, v, a, b) from log group by 1 having sum(case"
                                + " when _sluice_deleted then -1 else 1 end) = 1"))
                .containsExactlyInAnyOrder("0.1é12", "3c33", "0.1é12", "3c33");
          });
    }
  }

  @Test
  void handMadeColumnsAndStatementsLoseNoValue() {
    List<String> tables = List.of("typed", "own", "wider", "tidied");
    try (Replication replication =
        TestStack.replication(
            forEach(tables, TABLE)
                + "create table bag (n int); alter table bag replica identity full")) {
      replication.setSink("type.changes=refuse\ntable.bag.schema.policy=block");
      replication.start();
      replication.awaitEqual();
      replication
          .target()
          .execute(
              "alter table own add note text default 'mine'; alter table wider alter n type"
                  + " numeric");
      replication
          .source()
          .execute(
              """
              alter table typed alter n type float4 using case id when 1 then 0.5 else n end;
              alter table own add note text default '';
              alter table wider add luck float8 default random();
              alter table tidied alter v type text;
              alter table bag add m int; insert into bag values (1, 2)
              """);
      awaitRows(
          replication,
          "select source_table from " + HOLDS,
          "(typed)",
          "(own)",
          "(tidied)",
          "(bag)");
      String reason =
          replication
              .target()
              .text("select reason from " + HOLDS + " where source_table = 'typed'");
      replication.source().execute("drop table tidied, bag");
      TestStack.awaitReason(replication, "tidied", "dropped");
      replication
          .target()
          .execute(
              reason.substring(reason.indexOf("ALTER"))
                  + "alter table own rename note to mine; drop table tidied");
      replication.source().execute("update wider set n = 3");
      replication.awaitEqual();
      awaitRows(replication, "select distinct mine from own", "(mine)");
      awaitRows(
          replication,
          "select source_table, held from " + HOLDS,
          "(tidied,leftover)",
          "(bag,leftover)");
      awaitRows(
          replication,
          "select n, m from "
              + replication
                  .target()
                  .text("select values_table from " + HOLDS + " where source_table = 'bag'"),
          "(1,2)");
      ask(replication, "discard_hold", "true");
      awaitRows(replication, "table " + HOLDS);
    }
  }

  @Test
  void viewOnADroppedColumnHoldsItsSuccessorsName() {
    try (Replication replication = TestStack.loaded(TABLE.formatted("t"))) {
      replication.target().execute("create view report as select v from t");
      replication.source().execute("alter table t drop v; alter table t rename other to v");
      awaitRows(replication, "select held, reason ~ 'view report' from " + HOLDS, "(name,t)");
      ask(replication, "release_hold", "true");
      replication.awaitEqual();
    }
  }

  @Test
  void valueThatItsTypeCallsASyntaxErrorIsABadRowAndIsNotQuoted() {
    try (Replication replication =
        TestStack.loaded(
            """
            create extension ltree; create extension hstore; create extension seg;
            create table t (id int primary key, body text); insert into t values (1, 'note: hello')
            """)) {
      for (String type :
          List.of(
              "tsvector", "tsquery", "jsonpath", "ltree", "lquery", "ltxtquery", "hstore", "seg")) {
        assertThatThrownBy(() -> replication.source().execute("select 'planted: ('::" + type))
            .as(type)
            .matches(failure -> ((SluiceException) failure).badRow())
            .hasMessageContaining("Postgres rejected a value");
      }
      replication
          .source()
          .execute("alter table t alter body type tsvector using to_tsvector('simple', body)");
      awaitRows(
          replication,
          "select body = to_tsvector('simple', 'note: hello'), body__v1 from t",
          "(t,\"note: hello\")");
    }
  }

  @Test
  void valueIsNeverRoundedToADomainOverADomain() {
    try (Replication replication =
        TestStack.loaded("create table t (id int primary key, n numeric(9,3))")) {
      replication
          .target()
          .execute(
              "create domain tenths as numeric(9,1); create domain amount as tenths; alter table t"
                  + " alter n type amount");
      replication.source().execute("insert into t values (1, 1.5), (2, 1.125)");
      awaitRows(replication, "select id, n from t", "(1,1.5)", "(2,)");
    }
  }
}
