package io.pgsluice.source.table;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.control.Scope;
import io.pgsluice.type.BuiltinTypes;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a partition's bounds, as far as a target compares values the way that the source does. */
final class Bounds {
  private static final Set<String> ORDERED =
      Set.of("int2", "int4", "int8", "numeric", "date", "timestamp", "timestamptz", "uuid");
  private static final Set<String> LISTED = Set.of("bool", "text", "varchar", "bpchar");
  private static final Pattern TOKEN = Pattern.compile("'(?:[^']++|'')*+'|[^\\s,()']++");

  private Bounds() {}

  static List<Scope.Bound> of(CatalogMember leaf, List<CatalogColumn> sent) {
    return leaf.levels().stream()
        .flatMap(
            level ->
                sent.stream()
                    .filter(column -> column.name().equals(level.column()))
                    .flatMap(column -> bound(level.boundSql(), column).stream()))
        .toList();
  }

  /** Of several columns only the first is used, which takes in the upper bound's own value. */
  private static Optional<Scope.Bound> bound(String sql, CatalogColumn column) {
    String type = BuiltinTypes.name(column.baseType());
    List<String> tokens = TOKEN.matcher(sql).results().skip(3).map(MatchResult::group).toList();
    if (sql.startsWith("FOR VALUES FROM") && ORDERED.contains(type)) {
      int to = tokens.indexOf("TO");
      return Optional.of(
          new Scope.Bound(
              column.number(),
              limit(tokens.get(0)),
              limit(tokens.get(to + 1)),
              to > 1,
              null,
              false));
    }
    if (sql.startsWith("FOR VALUES IN")
        && (ORDERED.contains(type) || LISTED.contains(type) || !column.labels().isEmpty())) {
      return Optional.of(
          new Scope.Bound(
              column.number(),
              null,
              null,
              false,
              tokens.stream().filter(token -> !token.equals("NULL")).map(Bounds::text).toList(),
              tokens.contains("NULL")));
    }
    return Optional.empty();
  }

  private static @Nullable String limit(String token) {
    return token.equals("MINVALUE") || token.equals("MAXVALUE") ? null : text(token);
  }

  private static String text(String token) {
    return token.startsWith("'")
        ? token.substring(1, token.length() - 1).replace("''", "'")
        : token;
  }
}
