package io.pgsluice.postgres;

import static java.util.stream.Collectors.joining;

import io.pgsluice.control.Scope;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A scope as a condition, given each attribute number's column and type in SQL. */
public record ScopeSql(IntFunction<String> column, IntFunction<String> type) {
  public String of(@Nullable Scope scope) {
    return scope == null || (scope.outside() && scope.terms().isEmpty())
        ? "true"
        : scope.terms().stream()
            .map(term -> term.stream().map(this::of).collect(joining(" and ", "(", ")")))
            .collect(joining(" or ", "((", scope.outside() ? ") is not true)" : "))"));
  }

  private String of(Scope.Bound bound) {
    String cell = column.apply(bound.column());
    Function<String, String> value = text -> Sql.literal(text) + "::" + type.apply(bound.column());
    List<String> values = bound.values();
    if (values != null) {
      return "("
          + (values.isEmpty() ? "false" : cell + " in (" + Sql.list(values, value) + ")")
          + (bound.nulls() ? " or " + cell + " is null" : "")
          + ")";
    }
    return cell
        + " is not null"
        + (bound.low() == null ? "" : " and " + cell + " >= " + value.apply(bound.low()))
        + (bound.high() == null
            ? ""
            : " and " + cell + (bound.closed() ? " <= " : " < ") + value.apply(bound.high()));
  }
}
