package io.pgsluice.cli.verify;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonValue;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Grid;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What was found of one table.
 *
 * @param rows how many the source has, or had been seen when the comparison stopped
 * @param busy rows that changed between any two looks, and so were not compared
 * @param more whether it stopped at these differences
 */
public record Comparison(
    String table,
    Result result,
    @Nullable String reason,
    long rows,
    long busy,
    List<Difference> differences,
    boolean more) {
  /** {@code UNKNOWN} is for a table that cannot be compared just now. */
  public enum Result {
    EQUAL,
    DIFFERS,
    SKIPPED,
    UNKNOWN;

    @JsonValue
    @Override
    public String toString() {
      return Words.of(this);
    }
  }

  /**
   * {@code kind} is {@code changed}, or {@code missing} or {@code extra} on the target. A keyless
   * row has an empty key.
   */
  public record Difference(String kind, Map<String, String> key) {
    String said() {
      return kind
          + ": "
          + (key.isEmpty()
              ? "a row with no key"
              : key.entrySet().stream()
                  .map(cell -> cell.getKey() + " = " + cell.getValue())
                  .collect(joining(", ")));
    }
  }

  private static final int MOST_SHOWN = 20;

  static Comparison not(Result result, SourceTable table, String reason) {
    return new Comparison(table.name().toString(), result, reason, 0, 0, List.of(), false);
  }

  /** Comparing nothing proves nothing. */
  public static Exit exit(List<Comparison> all) {
    Set<Result> results = all.stream().map(Comparison::result).collect(Collectors.toSet());
    return results.contains(Result.DIFFERS)
        ? Exit.FOUND
        : results.contains(Result.UNKNOWN) || !results.contains(Result.EQUAL)
            ? Exit.UNANSWERED
            : Exit.DONE;
  }

  public String said() {
    return reason != null
        ? reason
        : Stream.of(
                differences.isEmpty()
                    ? ""
                    : (more ? "at least " : "") + Words.count(differences.size(), "difference"),
                busy == 0 ? "" : Words.count(busy, "row") + " kept changing")
            .filter(text -> !text.isEmpty())
            .collect(joining("; "));
  }

  public static void print(List<Comparison> all, Terminal terminal) {
    Grid grid = new Grid("TABLE", "RESULT", "ROWS", "");
    all.forEach(
        one ->
            grid.add(
                one.table(),
                one.result(),
                one.reason() == null ? Words.number(one.rows()) : "",
                one.said()));
    grid.print(terminal);
    all.forEach(
        one ->
            terminal.list(
                "On the target, in "
                    + one.table()
                    + (one.differences().size() > MOST_SHOWN ? " (--output json has more)" : ""),
                one.differences().stream().limit(MOST_SHOWN).map(Difference::said).toList()));
    terminal.verdict(
        exit(all) == Exit.DONE,
        Words.count(all.size(), "table")
            + Stream.of(Result.values())
                .flatMap(
                    result ->
                        Stream.of(all.stream().filter(one -> one.result() == result).count())
                            .filter(count -> count > 0)
                            .map(
                                count ->
                                    ", "
                                        + count
                                        + " "
                                        + (result == Result.DIFFERS ? "different" : result)))
                .collect(joining()));
  }
}
