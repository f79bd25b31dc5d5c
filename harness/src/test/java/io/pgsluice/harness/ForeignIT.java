package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.pgsluice.harness.stack.Replication;
import java.time.Duration;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/** Topics that pgsluice did not write. */
class ForeignIT {
  private static final String JSON = "org.apache.kafka.connect.json.JsonConverter";

  private static Replication sink() {
    Replication replication = TestStack.replication("select");
    replication.setSink(
        """
        naming=normalized
        transforms=bare
        transforms.bare.type=org.apache.kafka.connect.transforms.RegexRouter
        transforms.bare.regex=.*[.](.*)
        transforms.bare.replacement=$1\
        """);
    return replication;
  }

  @Test
  void mapsAreMergedByKeyOrAppendedAndGrowTheirTables() {
    try (Replication replication = sink()) {
      replication.setSink("table.named.key=Code");
      Topic.writeLines(
          replication.name() + ".orders",
          """
          {"id":1}|{"Total":5,"note":null}
          {"id":2}|{"Total":0.10000000000000000001,"note":"two","lines":[{"sku":"a","n":1.50}]}
          {"id":3}|{"paid":true}
          {"id":1}|
          """);
      Topic.writeLines(replication.name() + ".clicks", "|{\"page\":\"a\"}\n|{\"page\":\"a\"}\n|");
      Topic.writeLines(
          replication.name() + ".named",
          "|{\"Code\":7,\"v\":1}\n|{\"Code\":7,\"v\":2}\n|{\"Code\":8,\"v\":3}\n8|");
      replication.startSink();
      String orders =
          "select id, total, note, lines -> 0 -> 'n', paid, _sluice_deleted from orders";
      TestStack.awaitRows(
          replication,
          orders,
          "(1,5,,,,t)",
          "(2,0.10000000000000000001,two,1.50,,f)",
          "(3,,,,t,f)");
      TestStack.awaitRows(
          replication,
          "select page, _sluice_id from clicks",
          "(a," + replication.name() + ".clicks:0:0)",
          "(a," + replication.name() + ".clicks:0:1)");
      TestStack.awaitRows(
          replication, "select code, v from named where not _sluice_deleted", "(7,2)");

      replication.target().execute("alter table orders add mine text default 'kept', add due date");
      TestStack.restart(replication.sinkName());
      Topic.writeLines(replication.name() + ".orders", "{\"id\":2}|{\"due\":\"2030-01-02\"}");
      TestStack.awaitRows(
          replication,
          "select total, note, mine, due from orders where id = 2",
          "(,,kept,2030-01-02)");
    }
  }

  @Test
  void tableOfAnotherSinkIsTakenOverAndEventsAreNotTakenForEnvelopes() {
    try (Replication replication = sink()) {
      replication.setSink("deletes=hard\ntable.events.write.mode=append");
      replication
          .target()
          .execute(
              "create table docs (id int primary key, tags text[], _sluice_seq bigint); insert into"
                  + " docs values (9)");
      Topic.writeLines(
          replication.name() + ".docs",
          """
          |{"op":"t","source":{"connector":"postgresql","ts_ms":1},"before":null,"after":null}
          {"id":1}|{"op":"c","source":{"connector":"postgresql","ts_ms":1},"after":{"id":1,"tags":["a \\"b\\"",null],"blob":"AQ=="}}
          {"id":1}|{"op":"u","source":{"connector":"postgresql","ts_ms":1},"after":{"id":1,"tags":["a \\"b\\"",null],"blob":"X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=="}}
          """);
      Topic.writeLines(
          replication.name() + ".events",
          """
          {"tenant":null,"op":"key"}|{"op":"m","source":{"app":"web"},"message":"hi"}
          """);
      replication.startSink();
      TestStack.awaitRows(
          replication, "select id, tags = array['a \"b\"', null], blob from docs", "(1,t,AQ==)");
      TestStack.awaitRows(
          replication, "select op, source ->> 'app', message from events", "(m,web,hi)");
    }
  }

  @Test
  void structsTakeTheirSchemasTypesAndNoDefaults() {
    try (Replication replication = sink()) {
      replication.setSink(
          "key.converter=org.apache.kafka.connect.storage.StringConverter\nvalue.converter="
              + JSON
              + "\nvalue.converter.replace.null.with.default=false");
      String record =
          """
          k|{"schema":{"type":"struct","fields":[{"field":"n","type":"%s"},{"field":"flag","type":"boolean","optional":true,"default":true},\
          {"field":"price","type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}},\
          {"field":"at","type":"int64","name":"org.apache.kafka.connect.data.Timestamp"},{"field":"raw","type":"bytes"},\
          {"field":"inner","type":"struct","fields":[{"field":"day","type":"int32","name":"org.apache.kafka.connect.data.Date"}]}]},\
          "payload":{"n":%d,"flag":null,"price":"BOI=","at":1500,"raw":"AP8=","inner":{"day":1}}}
          """;
      Topic.writeLines(
          replication.name() + ".typed",
          record.formatted("int16", 1) + record.formatted("int64", 1L << 40));
      replication.startSink();
      TestStack.awaitRows(
          replication,
          "select record_key, n, flag, price, at::time, encode(raw, 'hex'), \"inner\" ->> 'day'"
              + " from typed",
          "(k,1099511627776,,12.50,00:00:01.5,00ff,1970-01-02)");
    }
  }

  @Test
  void recordThatDoesNotFitNamesItsTopicOffsetAndFieldAndResumesOnceMended() {
    try (Replication replication = sink()) {
      String topic = replication.name() + ".notes";
      replication.target().execute("create table notes (id bigint primary key, code varchar(3))");
      Topic.writeLines(
          topic,
          """
          {"id":1}|{"n":1,"body":"private\\u0000"}
          {"id":2}|{"n":"private"}
          {"id":3}|{"code":"private"}
          """);
      replication.startSink();
      assertFailure(
          replication, "offset 0 of " + topic, "field body holds U+0000", "nul.characters");
      replication.setSink("nul.characters=strip");
      replication.startSink();
      assertFailure(replication, "offset 1 of " + topic, "field n has type text");
      replication.target().execute("alter table notes add n text");
      TestStack.connect().restartTasks(replication.sinkName());
      assertFailure(replication, "offset 2 of " + topic, "field code does not fit");
      replication.target().execute("alter table notes alter code type text");
      TestStack.restart(replication.sinkName());
      TestStack.awaitRows(
          replication,
          "select id, n, body, code from notes",
          "(1,1,private,)",
          "(2,private,,)",
          "(3,,,private)");
    }
  }

  @Test
  void misfitsGoToTheDeadLetterTopicIfThereIsOne() {
    try (Replication replication = sink()) {
      replication.setSink(
          "errors.tolerance=all\n"
              + "errors.deadletterqueue.topic.replication.factor=1\n"
              + "errors.deadletterqueue.topic.name=dead-"
              + replication.name());
      Topic.writeLines(
          replication.name() + ".notes",
          "|{\"n\":1}\n|not json\n|{\"n\":\"two\"}\n|{\"junk\":\"\\u0000\"}\n|{\"n\":3}");
      replication.startSink();
      TestStack.awaitRows(
          replication,
          "select to_jsonb(t) - '{_sluice_seq,_sluice_id,_sluice_op,_sluice_deleted}'::text[] ="
              + " jsonb_build_object('n', n), n from notes t",
          "(t,1)",
          "(t,3)");
      assertThat(Topic.read("dead-" + replication.name()))
          .extracting(ConsumerRecord::value)
          .satisfiesExactlyInAnyOrder(
              value -> assertThat(value).isEqualTo("not json"),
              value -> assertThat(value).contains("junk"),
              value -> assertThat(value).contains("\"n\":\"two\""));
    }
  }

  @Test
  void mergeWithNoKeyIsRefusedUntilOneIsNamed() {
    try (Replication replication = sink()) {
      replication.setSink("write.mode=merge");
      Topic.writeLines(replication.name() + ".clicks", "|{\"page\":\"a\"}");
      replication.startSink();
      assertFailure(
          replication, "offset 0 of", "no key to merge them by", "table.public.clicks.key");
      replication.setSink("table.clicks.key=page");
      replication.startSink();
      await()
          .atMost(Duration.ofSeconds(30))
          .until(
              () ->
                  replication
                      .target()
                      .test("select true from pg_tables where tablename = 'clicks'"));
      TestStack.awaitRows(replication, "select page from clicks", "(a)");
    }
  }

  private static void assertFailure(Replication replication, String... parts) {
    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(
            () ->
                assertThat(TestStack.awaitFailure(replication.sinkName()))
                    .contains(parts)
                    .doesNotContain("private"));
  }
}
