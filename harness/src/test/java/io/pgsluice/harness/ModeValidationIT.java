package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Replication;
import org.junit.jupiter.api.Test;

/** Settings of the read and write modes that are refused before anything runs. */
class ModeValidationIT {
  @Test
  void eachProblemIsNamedOnItsSetting() {
    try (Replication replication =
        TestStack.replication(
            "create table p (id int primary key, pin text) partition by hash (id); create table p1"
                + " partition of p for values with (modulus 1, remainder 0);create table t (id int"
                + " primary key, changed_at timestamptz, flag boolean, name text); create view v as"
                + " table t")) {
      String cases =
          """
          sync=incremental | cursor | has no cursor
          sync=incremental, cursor=changed | cursor | has no column changed
          sync=incremental, table.t.cursor=changedat | table.t.cursor | Did you mean changed_at?
          sync=incremental, cursor=flag | cursor | has type boolean
          sync=incremental, cursor=id, cursor.lookback=5m | cursor.lookback | a whole number for a number
          sync=incremental, cursor=name, table.t.columns.exclude=name | cursor | is left out
          cursor=id | cursor | where sync is incremental
          schedule.every=1h | schedule.every | where sync is incremental or full_refresh
          sync=full_refresh, read.first=false | read.first | where sync is cdc
          sync=full_refresh, table.t.sync=cdc, table.t.key=id | table.t.key | whose sync is cdc
          sync=full_refresh, schedule.cron=61 * * * * | schedule.cron | Write the minute
          sync=full_refresh, schedule.cron=0 0 30 2 * | schedule.cron | never comes
          sync=full_refresh, schedule.cron=CRON_TZ=Mars 0 0 * * * | schedule.cron | no time zone Mars
          sync=full_refresh, schedule.cron=@daily, schedule.every=1d | schedule.cron | Set either
          sync=full_refresh, tables=v, table.v.key=nr | table.v.key | has no column nr
          tables=v | tables | use another sync
          table.t.columns.exclude=id | table.t.columns.exclude | Keep its key
          table.t.columns.exclude=nmae | table.t.columns.exclude | Did you mean name?
          table.t.filter=id > | table.t.filter | syntax error
          table.t.filter=id > 1) or (true | table.t.filter | syntax error
          table.t.filter=true; drop table t | table.t.filter | no semicolon
          table.t.filter=nr = 1 | table.t.filter | does not exist
          table.t.filter=name | table.t.filter | must be type boolean
          table.t.filter=changed_at > NOW() | table.t.filter | uses now
          table.pubilc.*.columns.exclude=name | table.pubilc.*.columns.exclude | No selected table
          table.*.columns.exclude=nmae | table.*.columns.exclude | Did you mean name?
          sync=full_refresh, tables=p*,p1, table.p.columns.exclude=pin | tables | would send what is left out
          paused=maybe | paused | Use true or false
          """;
      for (String line : cases.lines().toList()) {
        String[] parts = line.split(" \\| ", -1);
        replication.useExample("warehouse");
        replication.setSource(parts[0].replace(", ", "\n"));
        assertThat(TestStack.connect().validate(replication.sourceConfig()).problems())
            .as(line)
            .hasEntrySatisfying(
                parts[1],
                problems -> assertThat(problems).anyMatch(problem -> problem.contains(parts[2])));
      }
      replication.sinkConfig().remove("topics.regex");
      replication.setSink("topics=clicks\nwrite.mode=overwrite\ntable.clikcs.key=id");
      assertThat(TestStack.connect().validate(replication.sinkConfig()).problems())
          .containsOnlyKeys("write.mode", "table.clikcs.key");
    }
  }
}
