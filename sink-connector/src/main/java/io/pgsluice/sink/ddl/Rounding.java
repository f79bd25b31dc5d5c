package io.pgsluice.sink.ddl;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Catalog;
import io.pgsluice.model.Column;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.type.BuiltinTypes;
import io.pgsluice.type.Widening;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * <b>Exact:</b> finds the tables with a column that was given a type to which Postgres would round
 * without a word.
 */
public record Rounding(Session session, Function<String, TableDefinition> definitions) {
  private static final Set<String> INTEGERS = Set.of("int2", "int4", "int8");

  private record Found(int table, Column column) {}

  public Set<TableName> among(Collection<TableState> states) {
    List<TableState> current = states.stream().filter(TableState::current).toList();
    if (current.isEmpty()) {
      return Set.of();
    }
    return session
        .query(
            """
            select place - 1, attname, base.oid::int8, base.modifier
            from unnest(?::text[]) with ordinality t (name, place)
            join pg_attribute on attrelid = to_regclass(name) and attnum > 0 and not attisdropped
            """
                + Catalog.BASE_TYPE,
            row ->
                new Found(
                    row.getInt(1),
                    new Column(row.getString(2), (int) row.getLong(3), row.getInt(4), false)),
            (Object)
                current.stream()
                    .map(state -> Sql.name(requireNonNull(state.live()).table()))
                    .toArray(String[]::new))
        .stream()
        .filter(found -> rounds(current.get(found.table()), found.column()))
        .map(found -> current.get(found.table()).source())
        .collect(Collectors.toSet());
  }

  private boolean rounds(TableState state, Column given) {
    TableState.Live live = requireNonNull(state.live());
    int position = live.columns().indexOf(given.name());
    if (position < 0
        || state.holds().stream()
            .anyMatch(hold -> hold.hasValues() && hold.position() == position)) {
      return false;
    }
    Column sent = definitions.apply(live.definition()).columns().get(position);
    return !sent.hasTypeOf(given)
        && !BuiltinTypes.name(given.type()).isEmpty()
        && !Widening.holds(sent, given)
        && !(integer(sent) && integer(given));
  }

  private static boolean integer(Column column) {
    return INTEGERS.contains(BuiltinTypes.name(column.type()));
  }
}
