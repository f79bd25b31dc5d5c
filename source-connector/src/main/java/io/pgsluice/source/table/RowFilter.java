package io.pgsluice.source.table;

import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.config.SyncSettings;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A user's conditions on rows, all of which a row must meet.
 *
 * @param inputs the positions of the columns that it names
 */
public record RowFilter(List<String> conditions, List<Integer> inputs) {
  private static final Pattern TOKEN =
      Pattern.compile("'[^']*+'|\"((?:[^\"]|\"\")++)\"|([\\p{L}_][\\p{L}\\p{N}_$]*+)(\\s*\\()?");
  private static final Pattern MOVING =
      Pattern.compile(
          "select|table|(current_(date|time|timestamp)|localtime|localtimestamp)|'(now|today|yesterday|tomorrow)'");

  static RowFilter of(List<String> conditions, List<String> columns) {
    Set<String> names =
        tokens(conditions)
            .map(
                token ->
                    token.group(1) != null
                        ? token.group(1).replace("\"\"", "\"")
                        : token.group(2) != null ? lower(token.group(2)) : "")
            .collect(Collectors.toSet());
    return new RowFilter(
        conditions,
        IntStream.range(0, columns.size())
            .filter(i -> names.contains(columns.get(i)))
            .boxed()
            .toList());
  }

  /** The line end closes a comment. */
  public String sql() {
    return conditions.stream().collect(joining("\n) and (", "((", "\n))"));
  }

  /** Why Postgres will not take it, or why it could judge one row differently at two times. */
  public Optional<String> problem(Session session, SourceTable table) {
    List<CatalogColumn> columns = table.catalog().columns();
    String row =
        Sql.list(
            inputs,
            i ->
                "null::"
                    + columns.get(i).declaredSql()
                    + columns.get(i).collateSql()
                    + " as "
                    + Sql.name(columns.get(i).name()));
    return session.transaction(
        () -> {
          session.execute("set transaction read only; " + table.searchPath());
          try {
            // Twice, since a stray bracket or keyword can fit only one of the two places.
            session.savepoint(
                () ->
                    session.lines(
                        "explain select "
                            + Sql.list(conditions, text -> "case when " + text + "\n then 1 end")
                            + " from (select "
                            + row
                            + " offset 0) t where "
                            + sql()));
          } catch (SluiceException e) {
            if (e.retriable()) {
              throw e;
            }
            return Optional.of(
                "is not a condition on its columns: "
                    + e.reason().replace("CASE/WHEN", "the filter")
                    + ". Write it as after WHERE, with bare column names.");
          }
          return table.selection().mode() == SyncSettings.Mode.FULL_REFRESH
              ? Optional.empty()
              : movingPart(session)
                  .map(
                      part ->
                          "uses "
                              + part
                              + ", so a row could enter or leave it with no change. Make it depend"
                              + " on the row alone, or use sync=full_refresh.");
        });
  }

  private Optional<String> movingPart(Session session) {
    return tokens(conditions)
        .flatMap(
            token -> {
              String word = lower(token.group(2) == null ? token.group() : token.group(2));
              // Only some forms of age are immutable.
              boolean moving =
                  MOVING.matcher(word).matches()
                      || (token.group(3) != null
                          && (word.equals("age")
                              || session.test(
                                  "select bool_and(provolatile <> 'i') from pg_catalog.pg_proc"
                                      + " where proname = ?",
                                  word)));
              return moving ? Stream.of(word) : Stream.empty();
            })
        .findFirst();
  }

  private static Stream<MatchResult> tokens(List<String> conditions) {
    return conditions.stream().flatMap(text -> TOKEN.matcher(text).results());
  }

  private static String lower(String word) {
    return word.toLowerCase(Locale.ROOT);
  }
}
