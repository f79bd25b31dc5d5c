package io.pgsluice.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.control.Notice;
import io.pgsluice.control.ReadStep;
import io.pgsluice.control.RunStart;
import io.pgsluice.control.Scope;
import io.pgsluice.control.SequenceValue;
import io.pgsluice.control.SourceReport;
import io.pgsluice.control.Span;
import io.pgsluice.control.Sync;
import io.pgsluice.control.TableStatus;
import io.pgsluice.control.Timeline;
import io.pgsluice.model.Change;
import io.pgsluice.model.Column;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Digest;
import io.pgsluice.model.Json;
import io.pgsluice.model.Lineage;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.junit.jupiter.api.Test;

/** Version 1 of the records, as releases have stored them. These texts must always open. */
class FormatTest {
  private static final TableName TABLE = new TableName("public", "t");

  @Test
  void opensADefinitionAndARowRecord() {
    List<TableDefinition> definitions = new ArrayList<>();
    ControlRecords.read(
        control(
            1,
            "definition",
            """
            {"id":"d1","table":{"schema":"public","name":"t"},"topic":"p.public.t","key":[0],"columns":[
              {"name":"id","type":23,"modifier":-1,"generated":false,"number":1},{"name":"a b","type":1082,"modifier":-1,"generated":false,"number":2},
              {"name":"f","type":701,"modifier":-1,"generated":false,"number":3},{"name":"big","type":25,"modifier":-1,"generated":false,"number":4,"fill":"x"}],
              "lineage":{"origin":"7:5","oid":9,"width":6,"partitioned":true}}\
            """),
        definitions::add,
        barrier -> {},
        report -> {});
    Map<?, ?> value =
        Json.read(
            """
            {"before":null,"after":{"id":2,"a_b":19000,"f":null,"big":"fetched"},"op":"c","ts_ms":1,
             "source":{"name":"p","schema":"public","table":"t","ts_ms":1,"txId":7,"lsn":256},"sluice":"v1:d1:r1:4:9",
             "sluice_notes":"{\\"after\\":{\\"f\\":\\"NaN\\"},\\"unchanged\\":[\\"big\\"],\\"oldKey\\":[\\"1\\"]}"}\
            """,
            Map.class);

    assertThat(definitions.get(0).lineage()).isEqualTo(new Lineage("7:5", 9, 6, true));
    assertThat(definitions.get(0).columns()).endsWith(new Column("big", 25, -1, false).at(4, "x"));
    assertThat(RowDecoder.stamp(value)).contains(new Stamp("d1", new BatchId("r1", 4), 9));
    assertThat(new RowDecoder(definitions.get(0)).decode(value))
        .contains(
            new Change(
                definitions.get(0),
                Op.UPDATE,
                Row.of("1", null, null, null),
                Row.of(
                    new String[] {"2", "2022-01-08", "NaN", null}, BitSet.valueOf(new long[] {8})),
                new Commit(new Lsn(256), 7, 0)));
  }

  @Test
  void opensABarrier() {
    List<Barrier> barriers = new ArrayList<>();
    ControlRecords.read(
        control(
            1,
            "barrier",
            """
            {"prefix":"p","history":"h","timeline":{"number":2,"forked":"0/8"},"runStart":{"lsn":"0/9","millis":7},"batch":{"run":"r1","number":4},"from":"0/10","to":"1/0","asOfMillis":5,"bytes":6,
             "spans":[{"table":{"schema":"public","name":"t"},"topic":"p.public.t","partition":1,"lastOffset":2,"records":3}],
             "reads":[{"table":{"schema":"public","name":"t"},"topic":"p.public.t","read":"r1_1",
            "sync":{"kind":"INCREMENT","id":"0:3","startedMillis":4,"sinceMillis":3,
                 "scope":{"terms":[[{"column":1,"low":"1","high":"2","closed":true,"values":["3"],"nulls":true}]],"outside":false}},"definition":"d1",
               "previous":{"run":"r1","number":3},"estimatedRows":-1,"last":true}],
             "notices":[{"table":{"schema":"public","name":"t"},"topic":"p.public.t","status":"INTERRUPTED","reason":"why","definition":"d2"}]}\
            """),
        definition -> {},
        barriers::add,
        report -> {});

    assertThat(barriers)
        .containsExactly(
            new Barrier(
                "p",
                "h",
                new Timeline(2, new Lsn(8)),
                new RunStart(new Lsn(9), 7),
                new BatchId("r1", 4),
                new Lsn(16),
                new Lsn(1L << 32),
                5,
                6,
                List.of(new Span(TABLE, "p.public.t", 1, 2, 3)),
                List.of(
                    new ReadStep(
                        TABLE,
                        "p.public.t",
                        "r1_1",
                        new Sync(
                            Sync.Kind.INCREMENT,
                            "0:3",
                            4,
                            3,
                            new Scope(
                                List.of(
                                    List.of(
                                        new Scope.Bound(1, "1", "2", true, List.of("3"), true))),
                                false),
                            null),
                        "d1",
                        new BatchId("r1", 3),
                        -1,
                        true)),
                List.of(new Notice(TABLE, "p.public.t", TableStatus.INTERRUPTED, "why", "d2"))));
  }

  @Test
  void opensABarriersSequences() {
    List<Barrier> barriers = new ArrayList<>();
    ControlRecords.read(
        control(
            1,
            "barrier",
"""
{"prefix":"p","history":"h","timeline":{"number":1,"forked":"0/0"},"runStart":{"lsn":"0/9","millis":7},"batch":{"run":"r1","number":4},"from":"0/10","to":"1/0",
"asOfMillis":5,"bytes":0,"spans":[],"reads":[],"notices":[],"sequences":[{"oid":9,"value":-3,"called":true}]}\
"""),
        definition -> {},
        barriers::add,
        report -> {});
    assertThat(barriers.get(0).sequences()).containsExactly(new SequenceValue(9, -3, true));
  }

  @Test
  void opensAReport() {
    List<SourceReport> reports = new ArrayList<>();
    ControlRecords.read(
        control(1, "report", "{\"prefix\":\"p\",\"message\":\"why\"}"),
        definition -> {},
        barrier -> {},
        reports::add);
    assertThat(reports).containsExactly(new SourceReport("p", "why"));
  }

  @Test
  void refusesLaterVersions() {
    assertThatThrownBy(
            () ->
                ControlRecords.read(
                    control(2, "barrier", "{}"), definition -> {}, barrier -> {}, report -> {}))
        .hasMessageContaining("Upgrade the sink");
    assertThatThrownBy(() -> RowDecoder.stamp(Map.of("sluice", "v2:x")))
        .hasMessageContaining("Upgrade the sink");
  }

  @Test
  void namesAreValidInAvroAndDistinct() {
    TableDefinition definition =
        TableDefinition.of(
            TABLE,
            "1-p.public.t",
            Stream.of("a b", "a_b", "1st", "é")
                .map(name -> new Column(name, 25, -1, false))
                .toList(),
            List.of(0));
    RowSchemas schemas = RowSchemas.of(definition);
    assertThat(schemas.envelope().name()).isEqualTo("_1_p.public.t.Envelope");
    assertThat(schemas.row().fields())
        .allMatch(field -> field.schema().isOptional())
        .extracting(Field::name)
        .containsExactly("a_b_" + Digest.of("a b", 4), "a_b", "_1st", "_");
  }

  private static Map<String, Object> control(int version, String kind, String body) {
    return Map.of("sluice_control", version, "kind", kind, "body", body);
  }

  @Test
  void reasonsThatStandForStatesKeepTheirWords() {
    assertThat(List.of(Notice.GONE, Notice.QUEUED, Notice.QUEUED_AGAIN, Notice.PAUSED))
        .containsExactly(
            "It was dropped or renamed at the source, or is no longer selected.",
            "It is queued to be read.",
            "It is queued to be read again.",
            "It is paused at the source");
  }
}
