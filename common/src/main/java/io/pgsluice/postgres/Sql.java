package io.pgsluice.postgres;

import static java.util.stream.Collectors.joining;

import io.pgsluice.failure.SqlFailures;
import io.pgsluice.model.TableName;
import java.sql.SQLException;
import java.util.Collection;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Utils;

/** The one place where names and values are quoted. */
public final class Sql {
  private Sql() {}

  public static String name(String identifier) {
    try {
      return Utils.escapeIdentifier(null, identifier).toString();
    } catch (SQLException e) {
      throw SqlFailures.classify(e);
    }
  }

  public static String name(TableName table) {
    return name(table.schema()) + "." + name(table.name());
  }

  /** Relies on {@code standard_conforming_strings}, which every {@link Session} sets. */
  public static String literal(@Nullable String value) {
    try {
      return value == null ? "null" : "'" + Utils.escapeLiteral(null, value, true) + "'";
    } catch (SQLException e) {
      throw SqlFailures.classify(e);
    }
  }

  public static <T> String list(Collection<T> items, Function<T, String> render) {
    return items.stream().map(render).collect(joining(", "));
  }

  public static String list(int count, IntFunction<String> render) {
    return IntStream.range(0, count).mapToObj(render).collect(joining(", "));
  }
}
