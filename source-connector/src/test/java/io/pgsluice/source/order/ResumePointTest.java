package io.pgsluice.source.order;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.control.BatchId;
import io.pgsluice.control.TableStatus;
import io.pgsluice.control.Timeline;
import io.pgsluice.model.Json;
import io.pgsluice.model.Key;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.TableName;
import io.pgsluice.source.table.Fingerprint;
import java.util.Collections;
import java.util.List;
import java.util.Map;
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
                "tables",
                """
                [{"table":{"schema":"public","name":"t"},"topic":"p.public.t","fingerprint":{"shape":"s","file":3,"columns":"c"},"generation":2,"status":"UNREAD",
                  "read":{"id":"r_1","lastStep":{"run":"r","number":4},"after":["5"],"rangesDone":false,"queue":[["6"]]}}]\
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
                        new Fingerprint("s", 3, "c"),
                        2,
                        TableStatus.UNREAD,
                        new TableProgress.Bookmark(
                            "r_1",
                            new BatchId("r", 4),
                            new Key(List.of("5")),
                            false,
                            List.of(new Key(List.of("6"))))))));
    assertThat(ResumePoint.fromOffset(point.toOffset())).isEqualTo(point);
  }

  @Test
  void refusesMoreTablesThanAnOffsetHolds() {
    TableProgress table =
        new TableProgress(
            new TableName("public", "order_lines"),
            "shop.public.order_lines",
            new Fingerprint("0123456789abcdef", 123_456, "01234567"),
            0,
            TableStatus.LOADED,
            null);
    assertThat(
            Json.write(
                new ResumePoint(
                        "h", Timeline.first(1), "r", Lsn.ZERO, Collections.nCopies(4000, table))
                    .toOffset()))
        .hasSizeLessThan(1 << 20);
    assertThatThrownBy(
            new ResumePoint("h", Timeline.first(1), "r", Lsn.ZERO, Collections.nCopies(5000, table))
                ::toOffset)
        .hasMessageContaining("Split the tables");
  }

  @Test
  void refusesAnotherVersion() {
    assertThatThrownBy(() -> ResumePoint.fromOffset(Map.of("version", 2L)))
        .hasMessageContaining("Upgrade the plugin");
  }
}
