package io.pgsluice.fuzz;

import static io.pgsluice.fuzz.Oracle.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.Span;
import io.pgsluice.model.Column;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.wire.ControlRecords;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The input is a control record's body, which is tried as each kind. */
public final class ControlTarget {

  private ControlTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String body = new String(input, UTF_8);
    for (String kind : List.of("barrier", "definition", "report")) {
      Oracle.attempt(() -> read(kind, body))
          .ifPresent(
              value -> {
                Oracle.checkReadFrom(body, value);
                check(read(kind, Json.write(value)).equals(value), "it survives a round trip");
                if (value instanceof Barrier barrier) {
                  checkBarrier(barrier);
                } else if (value instanceof TableDefinition definition) {
                  checkDefinition(definition);
                }
              });
    }
  }

  static void checkDefinition(TableDefinition definition) {
    List<Column> columns = definition.columns();
    check(
        definition.key().stream().allMatch(i -> i >= 0 && i < columns.size()),
        "the key is among the columns");
    check(
        columns.stream().map(Column::name).distinct().count() == columns.size(),
        "column names differ");
  }

  private static void checkBarrier(Barrier barrier) {
    check(!barrier.to().before(barrier.from()), "a batch runs forwards");
    check(barrier.timeline().number() > 0, "timelines count from 1");
    check(
        barrier.batch().number() >= 0 && barrier.bytes() >= 0 && barrier.records() >= 0,
        "counts are not negative");
    for (Span span : barrier.spans()) {
      check(
          span.partition() >= 0 && span.lastOffset() >= 0 && span.records() >= 0,
          "a span can exist");
    }
  }

  private static Object read(String kind, String body) {
    List<Object> read = new ArrayList<>();
    ControlRecords.read(
        Map.of("sluice_control", 1, "kind", kind, "body", body), read::add, read::add, read::add);
    check(read.size() == 1 && read.get(0) != null, "a record gives one value");
    return read.get(0);
  }
}
