package io.pgsluice.sink.mirror;

import io.pgsluice.model.Key;
import io.pgsluice.model.Row;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.apply.Collapse;
import io.pgsluice.sink.apply.Given;
import io.pgsluice.sink.layout.CopyBlocks;
import io.pgsluice.sink.schema.Actor;
import java.util.List;
import java.util.stream.Stream;

/** Adds rows to a mirror's table. */
record Inserts(MirrorTable table, Actor actor) {
  private static final int WORTH_A_COPY = 50;

  /** Rows that stand for no key's last version. */
  static List<Collapse.Version> versions(Stream<Row> rows) {
    return rows.map(
            row ->
                new Collapse.Version(
                    row, new Key(List.of()), 0, false, false, Collapse.Story.CREATED))
        .toList();
  }

  void add(List<Collapse.Version> versions) {
    List<Integer> stored = table.stored();
    if (versions.size() >= WORTH_A_COPY && actor.role() == null && !stored.isEmpty()) {
      copy(versions, stored);
    } else if (!versions.isEmpty()) {
      Given given = new Given(table.written(), versions, version -> false).rows();
      actor.update(
          table.insertSql()
              + "select "
              + Sql.list(stored, i -> "v.c" + i)
              + " from "
              + given.sql(actor::placeholder),
          given.parameters());
    }
  }

  private void copy(List<Collapse.Version> versions, List<Integer> stored) {
    CopyBlocks blocks = new CopyBlocks();
    for (Collapse.Version version : versions) {
      Row row = stored.size() == version.row().size() ? version.row() : version.row().pick(stored);
      row.putLine(blocks.room(row.lineLength() + 1)).put('\n');
    }
    blocks.copyTo(
        actor.session(), table.written().sql(), Sql.list(stored, table.written()::column));
  }
}
