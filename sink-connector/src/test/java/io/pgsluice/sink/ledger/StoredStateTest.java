package io.pgsluice.sink.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.control.BatchId;
import io.pgsluice.control.RunStart;
import io.pgsluice.control.Sync;
import io.pgsluice.model.Json;
import io.pgsluice.model.Key;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.TableName;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Version 1 of the JSON in the sink's tables, as releases have stored it. It must always open. */
class StoredStateTest {
  @Test
  void opensAPosition() {
    assertThat(
            Json.read(
                """
                {"history":"h","timeline":1,"runStart":{"lsn":"0/8","millis":7},"batch":2,"lsn":"0/20","sequence":5,"runs":[{"run":"r","number":2}],"pastHistories":["g"],
                "beforeReset":{"runMillis":6,"batch":9}}\
                """,
                Position.class))
        .isEqualTo(
            new Position(
                "h",
                1,
                new RunStart(new Lsn(8), 7),
                2,
                new Lsn(32),
                5,
                List.of(new BatchId("r", 2)),
                List.of("g"),
                new Position.Horizon(6, 9)));
  }

  @Test
  void opensATableState() {
    assertThat(
            Json.read(
                """
                {"source":{"schema":"s","name":"t"},"current":true,"reason":"why","delay":"paused",
                 "holds":[{"id":"h","kind":"COLUMN","position":0,"column":"c","reason":"r","manual":true,"way":"DISCARD",
                   "cells":{"typeSql":"integer","sourceTypeSql":"bigint","keepLast":true,"shown":"1","fill":"2"}}],
                 "ahead":[{"run":"r","number":8}],
                "live":{"table":{"schema":"w","name":"t"},"columns":["id"],"definition":"d","appended":true,"moving":{"topic":"t","oldKey":["1"]},
                   "retired":["old"],"lineage":"7:5:9","placedAt":3,"formerly":{"schema":"w","name":"old"},
                  "sync":{"kind":"CHANGES_ONLY","id":"","startedMillis":0,"sinceMillis":0}},
                "loading":{"definition":"d","shadow":{"schema":"w","name":"x"},"chain":{"r_2/r":3},"keyed":true,"indexed":true,"complete":true,"rows":4,"estimatedRows":5,
                  "sync":{"kind":"CDC","id":"","startedMillis":0,"sinceMillis":0},"finished":{"kind":"REFRESH","id":"0:1","startedMillis":2,"sinceMillis":1}}}\
                """,
                TableState.class))
        .isEqualTo(
            new TableState(
                new TableName("s", "t"),
                new TableState.Live(
                    new TableName("w", "t"),
                    List.of("id"),
                    "d",
                    true,
                    Sync.CHANGES_ONLY,
                    new TableState.Moving("t", new Key(List.of("1"))),
                    List.of("old"),
                    "7:5:9",
                    3,
                    new TableName("w", "old")),
                true,
                new Loading(
                    "d",
                    new TableName("w", "x"),
                    Sync.CDC,
                    new Sync(Sync.Kind.REFRESH, "0:1", 2, 1),
                    Map.of("r_2/r", 3L),
                    true,
                    true,
                    true,
                    4,
                    5),
                "why",
                "paused",
                List.of(new BatchId("r", 8)),
                List.of(
                    new Hold(
                        "h",
                        Hold.Kind.COLUMN,
                        0,
                        "c",
                        "r",
                        new Hold.Cells("integer", "bigint", true, "1", "2"),
                        true,
                        Hold.Way.DISCARD))));
  }
}
