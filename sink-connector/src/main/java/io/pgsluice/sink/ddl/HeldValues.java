package io.pgsluice.sink.ddl;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.Column;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.layout.Planner;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Hold;
import io.pgsluice.type.BuiltinTypes;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The table in which a hold's values wait, as text, under the live table's key. It is merged or
 * appended as the live table is. A row that is not marked as held leaves the live cell alone.
 */
public record HeldValues(Session session, TargetTable live, Hold hold) {
  public TargetTable table() {
    int keys = live.definition().key().size();
    List<String> names =
        Stream.concat(
                IntStream.rangeClosed(1, keys).mapToObj(i -> "key_" + i),
                Stream.of("value", "held"))
            .toList();
    return new TargetTable(
        hold.values(),
        names,
        TableDefinition.of(
            live.definition().table(),
            live.definition().topic(),
            names.stream().map(name -> new Column(name, BuiltinTypes.TEXT, -1, false)).toList(),
            IntStream.range(0, keys).boxed().toList()),
        live.appended(),
        Map.of());
  }

  void create() {
    session.execute(table().createSql(session) + "; " + table().indexSql());
  }

  public static void drop(Session session, Hold hold) {
    session.execute("drop table if exists " + Sql.name(hold.values()));
  }

  /** Writes them into the live table's column. A key's text can differ while its value does not. */
  void patch(int position, long sequence) {
    String set =
        "update "
            + live.sql()
            + " t set "
            + live.column(position)
            + " = s.value::"
            + live.castSql(position);
    String values = Sql.name(hold.values());
    Planner.withScans(
        session,
        () ->
            session.execute(
                live.appended()
                    ? set
                        + " from "
                        + values
                        + " s where s._sluice_id = t._sluice_id and s.held is not null"
                    : set
                        + ", _sluice_seq = "
                        + sequence
                        + " from (select distinct on ("
                        + typedKey()
                        + ") * from "
                        + values
                        + " s order by "
                        + typedKey()
                        + ", _sluice_seq desc) s where s.held is not null and ("
                        + live.key("t.")
                        + ") = ("
                        + typedKey()
                        + ")"));
  }

  /** Takes a read's values, once its rows are in the live table. */
  public void absorb(TargetTable shadow, long sequence) {
    Hold.Cells cells = requireNonNull(hold.cells());
    String value = TargetTable.textSql("r." + shadow.column(hold.position()));
    String keyTexts =
        Sql.list(shadow.definition().key(), i -> TargetTable.textSql("r." + shadow.column(i)));
    String insert =
        "insert into "
            + Sql.name(hold.values())
            + " ("
            + String.join(", ", table().allColumns())
            + ") select ";
    String rest = keyTexts + ", " + value + ", 't' from " + shadow.sql() + " r";
    if (live.appended()) {
      session.execute(insert + sequence + ", false, 'read:' || r._sluice_seq, 'r', " + rest);
      return;
    }
    boolean hasColumn = !cells.typeSql().isEmpty();
    String sameRow = "(" + live.key("t.") + ") = (" + shadow.key("r.") + ")";
    String differs =
        value
            + " is distinct from "
            + (hasColumn
                ? TargetTable.textSql("t." + live.column(hold.position()))
                : Sql.literal(cells.fill()));
    session.execute(
        "delete from "
            + Sql.name(hold.values())
            + " s using "
            + shadow.sql()
            + " r where ("
            + typedKey()
            + ") = ("
            + shadow.key("r.")
            + "); "
            + insert
            + "r._sluice_seq, false, "
            + rest
            + " join "
            + live.sql()
            + " t on "
            + sameRow
            + " where "
            + differs);
    if (hasColumn && !cells.keepLast()) {
      session.execute(
          "update "
              + live.sql()
              + " t set "
              + live.column(hold.position())
              + " = "
              + Sql.literal(cells.shown())
              + "::"
              + cells.typeSql()
              + " from "
              + shadow.sql()
              + " r where "
              + sameRow
              + " and "
              + differs);
    }
  }

  private String typedKey() {
    List<Integer> key = live.definition().key();
    return Sql.list(key.size(), i -> "s.key_" + (i + 1) + "::" + live.castSql(key.get(i)));
  }
}
