package io.pgsluice.source.order;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.control.BatchId;
import io.pgsluice.control.Scope;
import io.pgsluice.control.Sync;
import io.pgsluice.control.TableStatus;
import io.pgsluice.control.Timeline;
import io.pgsluice.model.Column;
import io.pgsluice.model.Digest;
import io.pgsluice.model.Json;
import io.pgsluice.model.Key;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.source.table.MadeUpTables;
import io.pgsluice.source.table.Restriction;
import io.pgsluice.source.table.Shape;
import io.pgsluice.source.table.Window;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ResumePointTest {
  /** Version 1 of the offset, as releases have stored it. It must always open. */
  @Test
  void opensAStoredOffset() {
    ResumePoint point =
        ResumePoint.fromOffset(
            Map.of(
                "version",
                1L,
                "history",
                "77:0/10",
                "timeline",
                2L,
                "forked",
                "0/18",
                "run",
                "r",
                "lsn",
                "0/20",
                "shapes",
"""
H4sIAAAAAAACA3WQS27DMAxE78K1CsRt+vMNegbDC9qmU6L6GBIVNAh8944SZFloI8xQb4YarrTIqlFNU6T+SrpQTw\
s5Mp68NKXM3xIY6lYnrzOsyAEOGe0YSxs0mNDn5GuIhfrh+pjRG+qy4f784iikRVeVTP1T5+gkUTKbIHJlXwTkGqbm\
dvvo6EcuQB1GpKRW6xUkyQF8+gV11dbvzdFZckH7lvuOZ5ZZ7V7iv+Ai0ai3XBEZhKPGE6ABUM+T+NLWxsYfSMbvcP\
X2hfxjK+WFz3Kn30p9Pop0B0dsxvgtyEPXYXhKNS5teNxx/gBNBNKjbAEAAA==\
""",
                "tables",
                """
                [{"table":{"schema":"public","name":"t"},"topic":"p.public.t","generation":2,"status":"UNREAD",
                  "read":{"id":"r_1","lastStep":{"run":"r","number":4},"after":["5"],"rangesDone":false,"queue":[["6"]],
                  "sync":{"kind":"CDC","id":"","startedMillis":0,"sinceMillis":0},"outcome":{"slotMillis":3,"startedMillis":4}},
                "synced":{"slotMillis":1,"startedMillis":2,"cursor":{"window":{"low":"7","sinceXid":8,"serverStart":6},"candidate":{"mark":"9","open":["3/4"]}}},
                "restriction":{"oid":5,"setFor":{"schema":"public","name":"old"},"columns":{"secret":[2]}},"paused":true,"unannounced":true,
                 "stale":{"terms":[],"outside":false}}]\
                """));

    assertThat(point)
        .isEqualTo(
            new ResumePoint(
                "77:0/10",
                new Timeline(2, new Lsn(24)),
                "r",
                new Lsn(32),
                List.of(
                    new TableProgress(
                        new TableName("public", "t"),
                        "p.public.t",
                        2,
                        TableStatus.UNREAD,
                        new TableProgress.Bookmark(
                            "r_1",
                            Sync.CDC,
                            new BatchId("r", 4),
                            new Key(List.of("5")),
                            false,
                            List.of(new Key(List.of("6"))),
                            new TableProgress.Synced(3, 4, null)),
                        new TableProgress.Synced(
                            1,
                            2,
                            new CursorState(
                                new Window("7", 8, 6),
                                new CursorState.Candidate("9", Set.of("3/4")))),
                        new Restriction(
                            5, new TableName("public", "old"), Map.of("secret", List.of(2)), null),
                        true,
                        true,
                        new Scope(List.of(), false))),
                List.of(
                    new Shape(
                        new TableDefinition(
                            "d",
                            new TableName("public", "t"),
                            "p",
                            List.of(new Column("id", 23, -1, false).at(1, null)),
                            List.of(0),
                            null),
                        5,
                        "x",
                        6,
                        null,
                        List.of(7L),
                        List.of(new Shape.Traits(23, -1, true, "m", Map.of("a", 8L), 4)),
                        List.of(new Shape.Leaf(9, 10, List.of(11L), List.of()))))));
    assertThat(ResumePoint.fromOffset(point.toOffset())).isEqualTo(point);
  }

  @Test
  void refusesMoreTablesThanAnOffsetHolds() {
    TableProgress table =
        new TableProgress(
            new TableName("public", "order_lines"),
            "shop.public.order_lines",
            0,
            TableStatus.LOADED,
            null,
            null,
            null,
            null,
            null,
            null);
    assertThat(
            Json.write(
                new ResumePoint(
                        "h",
                        Timeline.first(1),
                        "r",
                        Lsn.ZERO,
                        Collections.nCopies(4000, table),
                        List.of())
                    .toOffset()))
        .hasSizeLessThan(1 << 20);
    assertThatThrownBy(
            new ResumePoint(
                    "h",
                    Timeline.first(1),
                    "r",
                    Lsn.ZERO,
                    Collections.nCopies(8000, table),
                    List.of())
                ::toOffset)
        .hasMessageContaining("Split the tables");
  }

  @Test
  void outlinesTheShapesThatDoNotFit() {
    Random random = new Random(1);
    List<Shape> shapes =
        IntStream.range(0, 400)
            .mapToObj(
                table ->
                    MadeUpTables.selected(
                            18,
                            new CatalogMember(
                                table,
                                new TableName("public", "t" + table),
                                1,
                                null,
                                "f",
                                List.of(),
                                true,
                                true,
                                Map.of(),
                                List.of()),
                            IntStream.rangeClosed(1, 100)
                                .mapToObj(
                                    number ->
                                        new CatalogColumn(
                                            number,
                                            Digest.of("" + random.nextLong(), 40),
                                            25,
                                            -1,
                                            "text",
                                            25,
                                            -1,
                                            "text",
                                            "",
                                            "",
                                            null,
                                            List.of(),
                                            Map.of(),
                                            "",
                                            0))
                                .toArray(CatalogColumn[]::new))
                        .shape())
            .toList();
    Map<String, Object> offset =
        new ResumePoint("h", Timeline.first(1), "r", Lsn.ZERO, List.of(), shapes).toOffset();
    List<Shape> stored = ResumePoint.fromOffset(offset).shapes();
    assertThat(Json.write(offset)).hasSizeLessThan(1 << 20);
    assertThat(stored.get(0)).isEqualTo(shapes.get(0));
    assertThat(stored.get(399).outlines(shapes.get(399))).isTrue();
    assertThat(stored.get(399).outlines(shapes.get(398))).isFalse();
  }

  @Test
  void refusesAnotherVersion() {
    assertThatThrownBy(() -> ResumePoint.fromOffset(Map.of("version", 2L)))
        .hasMessageContaining("Upgrade the plugin");
  }
}
