package io.pgsluice.cli.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgsluice.model.Row;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One end's rows of a table. A keyless row goes by its hash.
 *
 * @param prepareSql runs before each query, in its transaction
 * @param columns quoted, as is {@code key}
 * @param keyTypes empty unless an index finds rows by them
 */
record Rows(
    Supplier<Session> sessions,
    String prepareSql,
    String fromSql,
    String whereSql,
    List<String> columns,
    List<String> key,
    List<String> keyTypes,
    String versionSql,
    Hashing hashing)
    implements End {
  private static final int KEYS_AT_ONCE = 20_000;

  /** The key that is so many rows into the range. */
  Optional<List<String>> keyAt(String rangeSql, int place) {
    List<List<String>> found = new ArrayList<>();
    run(
        "select "
            + String.join(", ", key)
            + from(rangeSql)
            + " order by "
            + String.join(", ", key)
            + " offset "
            + (place - 1)
            + " limit 1",
        key.size(),
        row -> found.add(cells(row, 0)));
    return found.stream().findFirst();
  }

  /** A condition. The literals take their types from the columns. */
  String keyIs(String operator, List<String> cells) {
    return "("
        + String.join(", ", key)
        + ") "
        + operator
        + " ("
        + Sql.list(cells, Sql::literal)
        + ")";
  }

  @Override
  public Rows rows() {
    return this;
  }

  @Override
  public Map<Integer, Sum> sums(String rangeSql, int buckets) {
    Map<Integer, Sum> sums = new HashMap<>();
    // The offset keeps a keyless row from being hashed twice.
    run(
        "select place & "
            + (buckets - 1)
            + ", count(*), sum(hash) from (select "
            + (key.isEmpty()
                ? "hash, hash as place from (select "
                    + hashSql()
                    + " as hash"
                    + from(rangeSql)
                    + " offset 0) once"
                : hashSql() + " as hash, " + placeSql() + " as place" + from(rangeSql))
            + ") r group by 1",
        3,
        row ->
            sums.put(
                Integer.valueOf(text(row, 0)),
                new Sum(Long.parseLong(text(row, 1)), text(row, 2))));
    return sums;
  }

  @Override
  public Map<String, Seen> in(String rangeSql, int buckets, List<Integer> wanted) {
    return seen(
        rangeSql
            + " and "
            + placeSql()
            + " & "
            + (buckets - 1)
            + " = any ('{"
            + Sql.list(wanted, String::valueOf)
            + "}'::int8[])");
  }

  @Override
  public Map<String, Seen> find(Map<String, List<String>> keys) {
    Map<String, Seen> found = new HashMap<>();
    among(keys).forEach(condition -> found.putAll(seen(condition)));
    return found;
  }

  /** Each row's columns, and then its version. */
  void stream(String conditionSql, Consumer<Row> out) {
    run(
        "select " + String.join(", ", columns) + ", " + versionSql + from(conditionSql),
        columns.size() + 1,
        out);
  }

  /** Conditions that find those keys between them. */
  List<String> among(Map<String, List<String>> keys) {
    List<String> conditions = new ArrayList<>();
    List<String> ids = List.copyOf(keys.keySet());
    for (int from = 0; from < ids.size(); from += KEYS_AT_ONCE) {
      List<String> some = ids.subList(from, Math.min(ids.size(), from + KEYS_AT_ONCE));
      conditions.add(
          keyTypes.isEmpty()
              ? idSql() + " = any (" + array(some.stream()) + ")"
              : "("
                  + String.join(", ", key)
                  + ") in (select "
                  + Sql.list(key.size(), i -> "_sluice_k" + i + "::" + keyTypes.get(i))
                  + " from unnest("
                  + Sql.list(
                      key.size(),
                      i -> array(some.stream().map(id -> requireNonNull(keys.get(id)).get(i))))
                  + ") k ("
                  + Sql.list(key.size(), i -> "_sluice_k" + i)
                  + "))");
    }
    return conditions;
  }

  private Map<String, Seen> seen(String conditionSql) {
    Map<String, Seen> seen = new HashMap<>();
    List<String> groups =
        Stream.concat(
                Stream.of(idSql()),
                key.stream().map(column -> "format('%s', " + column + ") collate \"C\""))
            .toList();
    run(
        "select count(*), sum("
            + hashSql()
            + "), sum("
            + versionSql
            + "), "
            + String.join(", ", groups)
            + from(conditionSql)
            + " group by "
            + Sql.list(groups.size(), i -> String.valueOf(i + 4)),
        3 + groups.size(),
        row ->
            seen.put(
                text(row, 3),
                new Seen(cells(row, 4), Long.parseLong(text(row, 0)), text(row, 1), text(row, 2))));
    return seen;
  }

  /**
   * A row's text has each cell as its type prints it, which is also how other types are kept as
   * text.
   */
  private static String textSql(List<String> cells) {
    return "row(" + String.join(", ", cells) + ")::text";
  }

  private String hashSql() {
    return hashing.of(textSql(columns));
  }

  private String idSql() {
    return "(" + (key.isEmpty() ? hashSql() + "::text" : textSql(key)) + " collate \"C\")";
  }

  private String placeSql() {
    boolean integer = keyTypes.size() == 1 && keyTypes.get(0).matches(".*\"int[248]\"");
    return key.isEmpty()
        ? hashSql()
        : integer ? "hashint8(" + key.get(0) + ")" : hashing.of(textSql(key));
  }

  private String from(String conditionSql) {
    return " from " + fromSql + " where " + whereSql + " and " + conditionSql;
  }

  /** Each query has a short transaction of its own, so that it holds up neither DDL nor vacuum. */
  private void run(String query, int width, Consumer<Row> out) {
    Session session = sessions.get();
    session.transaction(
        () -> {
          session.execute(
              "set transaction read only; set local lock_timeout = '30s'; set local"
                  + " max_parallel_workers_per_gather = 0; "
                  + prepareSql);
          return session.copyOut(
              query,
              width,
              row -> {
                out.accept(row);
                return true;
              });
        });
  }

  private static String array(Stream<String> items) {
    return items.map(Sql::literal).collect(joining(", ", "array[", "]::text[]"));
  }

  private static List<String> cells(Row row, int first) {
    return IntStream.range(first, row.size()).mapToObj(i -> text(row, i)).toList();
  }

  private static String text(Row row, int column) {
    return requireNonNull(row.cell(column));
  }
}
