package io.pgsluice.fuzz;

import static io.pgsluice.fuzz.Oracle.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.order.TableProgress;
import java.util.Map;
import java.util.Objects;

/** The input's lines are an offset's version, timeline, fork, position and tables. */
public final class OffsetTarget {

  private OffsetTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String[] lines = new String(input, UTF_8).split("\n", 5);
    if (lines.length < 5) {
      return;
    }
    Map<String, Object> offset =
        Map.of(
            "version",
            number(lines[0]),
            "timeline",
            number(lines[1]),
            "forked",
            lines[2],
            "lsn",
            lines[3],
            "tables",
            lines[4],
            "shapes",
            Objects.requireNonNull(ResumePoint.WITHOUT_LOG.toOffset().get("shapes")),
            "history",
            "7:0/1",
            "run",
            "r");
    Oracle.attempt(() -> ResumePoint.fromOffset(offset))
        .ifPresent(
            point -> {
              long timeline = point.timeline().number();
              check(Double.parseDouble(lines[0]) == 1, "the version is 1");
              check(
                  timeline > 0 && Double.parseDouble(lines[1]) == (double) timeline,
                  "the timeline is the one given");
              Oracle.checkLsn(lines[2], point.timeline().forked());
              Oracle.checkLsn(lines[3], point.position());
              Oracle.checkReadFrom(lines[4], point.tables());
              check(
                  point.tables().stream().map(TableProgress::table).distinct().count()
                      == point.tables().size(),
                  "no table is there twice");
              check(
                  ResumePoint.fromOffset(point.toOffset()).equals(point),
                  "it survives a round trip");
            });
  }

  private static Object number(String text) {
    if (text.matches("-?\\d{1,18}")) {
      return Long.valueOf(text);
    }
    return text.matches("-?\\d+\\.\\d+") ? Double.valueOf(text) : text;
  }
}
