package io.pgsluice.sink.mirror;

import io.pgsluice.model.Change;
import io.pgsluice.model.Row;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.apply.Collapse;
import io.pgsluice.sink.apply.Given;
import io.pgsluice.sink.layout.Planner;
import io.pgsluice.sink.schema.Actor;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How many copies of each row a keyless table gains or loses. With no index to find them by, losing
 * any costs a scan.
 */
final class KeylessRows implements Gathered {
  private final MirrorTable table;
  private final BitSet stored = new BitSet();
  private final Map<Row, Integer> copies = new LinkedHashMap<>();
  private long weight;

  KeylessRows(MirrorTable table) {
    this.table = table;
    table.stored().forEach(stored::set);
  }

  @Override
  public void add(Change change, long sequence) {
    weight += change.weight();
    count(change.before(), -1);
    count(change.after(), 1);
  }

  @Override
  public long weight() {
    return weight;
  }

  @Override
  public boolean write(Actor actor) {
    List<Collapse.Version> lost = rows(-1);
    boolean found = lost.isEmpty() || remove(actor, lost);
    new Inserts(table, actor).add(rows(1));
    copies.clear();
    weight = 0;
    return found;
  }

  private void count(@Nullable Row row, int change) {
    if (row != null) {
      copies.merge(
          stored.cardinality() == row.size() ? row : row.only(stored::get), change, Integer::sum);
    }
  }

  private List<Collapse.Version> rows(int sign) {
    return Inserts.versions(
        copies.entrySet().stream()
            .flatMap(
                row ->
                    Collections.nCopies(Math.max(0, sign * row.getValue()), row.getKey())
                        .stream()));
  }

  /** By the rows' text, since not every type has equality. */
  private boolean remove(Actor actor, List<Collapse.Version> lost) {
    Given given = new Given(table.written(), lost, version -> false).rows();
    String from = table.traits().fromSql();
    String sql =
        "delete from "
            + from
            + " t using (select k.tableoid as part, k.ctid as place, w.copies, row_number() over"
            + " (partition by w.text) as copy from "
            + from
            + " k join (select row("
            + Sql.list(table.stored(), i -> "v.c" + i)
            + ")::text, count(*) from "
            + given.sql(actor::placeholder)
            + " group by 1) w (text, copies) on w.text = row("
            + Sql.list(table.stored(), i -> "k." + table.written().column(i))
            + ")::text) found where found.copy <= found.copies and t.ctid = found.place and"
            + " t.tableoid = found.part";
    return Planner.scanning(actor.session(), () -> actor.update(sql, given.parameters()))
        == lost.size();
  }
}
