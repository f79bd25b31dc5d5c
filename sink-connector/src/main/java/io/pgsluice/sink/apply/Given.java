package io.pgsluice.sink.apply;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Sql;
import io.pgsluice.postgres.TextArray;
import io.pgsluice.sink.layout.TargetTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Rows as a relation {@code v} within a statement. Each column travels as one text array, which
 * needs no work table.
 */
public final class Given {
  private final TargetTable table;
  private final TableDefinition definition;
  private final List<Collapse.Version> versions;
  private final Predicate<Collapse.Version> keyOnly;
  private final List<String> columns = new ArrayList<>();
  private final List<Object> arrays = new ArrayList<>();
  private final BitSet unchanged = new BitSet();

  /** It starts with their sequences. */
  public Given(
      TargetTable table, List<Collapse.Version> versions, Predicate<Collapse.Version> keyOnly) {
    this.table = table;
    this.definition = table.definition();
    this.versions = versions;
    this.keyOnly = keyOnly;
    give("seq", "int8", "", versions.stream().mapToLong(Collapse.Version::sequence).toArray());
  }

  public Given keys() {
    definition.key().forEach(i -> giveCells("c" + i, i, cells(i)));
    return this;
  }

  public Given rows() {
    for (int i = 0; i < definition.columns().size(); i++) {
      giveCells("c" + i, i, cells(i));
    }
    versions.stream()
        .filter(this::partial)
        .forEach(version -> unchanged.or(version.row().unchangedColumns()));
    if (!unchanged.isEmpty()) {
      give(
          "unchanged",
          "text",
          "::int[]",
          texts(version -> partial(version) ? version.row().unchangedColumns().toString() : null));
    }
    return this;
  }

  public Given flag(String name, Predicate<Collapse.Version> flag) {
    boolean[] flags = new boolean[versions.size()];
    for (int i = 0; i < flags.length; i++) {
      flags[i] = flag.test(versions.get(i));
    }
    give(name, "bool", "", flags);
    return this;
  }

  Given text(String name, List<String> texts) {
    give(name, "text", "", texts.toArray(String[]::new));
    return this;
  }

  /**
   * Adds, for the wanted ones, the key under which the table holds the row. Returns its columns.
   */
  public String origins(Predicate<Collapse.Version> wanted) {
    for (int k = 0; k < definition.key().size(); k++) {
      int part = k;
      giveCells(
          "o" + k,
          definition.key().get(k),
          texts(version -> wanted.test(version) ? version.origin().cells().get(part) : null));
    }
    return Sql.list(definition.key().size(), k -> "v.o" + k);
  }

  public boolean anyUnchanged() {
    return !unchanged.isEmpty();
  }

  public boolean partial(Collapse.Version version) {
    return version.row().partial() && !keyOnly.test(version);
  }

  /** A column's new value. {@code holder} qualifies the row that has the unchanged cells. */
  public String value(int column, String holder) {
    return unchanged.get(column)
        ? "case when "
            + column
            + " = any (v.unchanged) then "
            + holder
            + table.column(column)
            + " else v.c"
            + column
            + " end"
        : "v.c" + column;
  }

  String sql() {
    return sql(index -> "?");
  }

  /** With something else in place of each parameter. */
  public String sql(IntFunction<String> placeholder) {
    return "(select "
        + Sql.list(columns.size(), i -> "unnest(" + placeholder.apply(i) + columns.get(i))
        + ") v";
  }

  public Object[] parameters() {
    return arrays.toArray();
  }

  private void giveCells(String name, int column, TextArray cells) {
    give(name, "text", "::" + table.castSql(column), cells);
  }

  private void give(String name, String elementType, String cast, Object array) {
    columns.add("::" + elementType + "[])" + cast + " as " + name);
    arrays.add(array);
  }

  private TextArray cells(int column) {
    boolean inKey = definition.key().contains(column);
    TextArray cells = new TextArray(versions.size());
    for (Collapse.Version version : versions) {
      if (inKey || !keyOnly.test(version)) {
        cells.add(version.row(), column);
      } else {
        cells.add(null);
      }
    }
    return cells;
  }

  private TextArray texts(Function<Collapse.Version, @Nullable String> text) {
    TextArray texts = new TextArray(versions.size());
    versions.forEach(version -> texts.add(text.apply(version)));
    return texts;
  }
}
