package io.pgsluice.sink.mirror;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.apply.Collapse;
import io.pgsluice.sink.apply.Given;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.schema.Actor;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Each key's last version. */
final class KeyedRows implements Gathered {
  private final MirrorTable table;
  private final TargetTable written;
  private final List<Integer> key;
  private final Collapse collapse;

  KeyedRows(MirrorTable table) {
    this.table = table;
    this.written = table.written();
    this.key = written.definition().key();
    this.collapse = new Collapse(written.definition());
  }

  @Override
  public void add(Change change, long sequence) {
    collapse.add(change, sequence);
  }

  @Override
  public long weight() {
    return collapse.weight();
  }

  /**
   * A unique value may pass from one row to another, which only taking them all out first allows
   * for.
   */
  @Override
  public boolean write(Actor actor) {
    List<Collapse.Version> versions = collapse.drain();
    if (!table.traits().contested()) {
      return writeByStory(actor, versions);
    }
    try {
      return actor.session().savepoint(() -> writeByStory(actor, versions));
    } catch (SluiceException e) {
      if (!e.hasState("23505", "23P01")) {
        throw e;
      }
      replace(actor, versions);
      return true;
    }
  }

  private boolean writeByStory(Actor actor, List<Collapse.Version> versions) {
    List<Integer> settable = table.stored().stream().filter(i -> !key.contains(i)).toList();
    boolean updates =
        !settable.isEmpty() && settable.stream().noneMatch(i -> table.columns().get(i).always());
    Map<Collapse.Story, List<Collapse.Version>> byStory =
        versions.stream()
            .collect(
                Collectors.groupingBy(
                    version ->
                        version.story() == Collapse.Story.UPDATED && !updates
                            ? Collapse.Story.OTHER
                            : version.story()));
    replace(actor, byStory.getOrDefault(Collapse.Story.OTHER, List.of()));
    List<Collapse.Version> updated = byStory.getOrDefault(Collapse.Story.UPDATED, List.of());
    boolean found = updated.isEmpty() || update(actor, updated, settable) == updated.size();
    if (!found) {
      replace(actor, updated);
    }
    new Inserts(table, actor).add(byStory.getOrDefault(Collapse.Story.CREATED, List.of()));
    return found;
  }

  private long update(Actor actor, List<Collapse.Version> versions, List<Integer> settable) {
    Given given = new Given(written, versions, version -> false).rows();
    return actor.update(
        "update "
            + table.traits().fromSql()
            + " t set "
            + Sql.list(settable, i -> written.column(i) + " = " + given.value(i, "t."))
            + " from (select * from "
            + given.sql(actor::placeholder)
            + inKeyOrder()
            + ") v where "
            + table.keySql("t", k -> "v.c" + key.get(k)),
        given.parameters());
  }

  /** In one statement, so that unchanged cells are read from the rows that it deletes. */
  private void replace(Actor actor, List<Collapse.Version> versions) {
    if (versions.isEmpty()) {
      return;
    }
    Given given = new Given(written, versions, Collapse.Version::deleted);
    String from = table.traits().fromSql();
    String sameKey = table.keySql("t", k -> "v.c" + key.get(k));
    if (versions.stream().allMatch(Collapse.Version::deleted)) {
      actor.update(
          "delete from "
              + from
              + " t using (select * from "
              + given.keys().sql(actor::placeholder)
              + inKeyOrder()
              + ") v where "
              + sameKey,
          given.parameters());
      return;
    }
    given.flag("deleted", Collapse.Version::deleted).rows();
    String origin = "";
    if (given.anyUnchanged()) {
      given.origins(given::partial);
      origin = " left join " + from + " o on " + table.keySql("o", k -> "v.o" + k);
    }
    // The count makes the deletes come first.
    actor.update(
        "with v as materialized (select * from "
            + given.sql(actor::placeholder)
            + "), gone as (delete from "
            + from
            + " t using v where "
            + sameKey
            + " returning 1) "
            + table.insertSql()
            + "select "
            + Sql.list(table.stored(), i -> given.value(i, "o."))
            + " from v"
            + origin
            + " where not v.deleted and (select count(*) from gone) >= 0",
        given.parameters());
  }

  /** It keeps the index's pages at hand. */
  private String inKeyOrder() {
    return " order by " + Sql.list(key, i -> "v.c" + i);
  }
}
