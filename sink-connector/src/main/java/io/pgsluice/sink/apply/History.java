package io.pgsluice.sink.apply;

import io.pgsluice.control.Scope;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.ddl.Rekeying;
import io.pgsluice.sink.layout.TargetTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The differences from an appended table. It stands for each key's last row since the last
 * truncation, or without a key, for the copies of each row that were added and not deleted since
 * then.
 *
 * @param sequence that of every row that it gets now
 * @param anyMayDiffer whether rows can differ in columns that it lacks
 */
record History(
    TargetTable shadow,
    TargetTable target,
    @Nullable Scope scope,
    boolean anyMayDiffer,
    long sequence)
    implements Differences {
  /** With this column a shadow can become an appended table as it is. */
  static final String READ_ID =
      "_sluice_id text generated always as ('read:' || _sluice_seq::text) stored";

  /** Makes a shadow that has been renamed an appended table. */
  static void adopt(Session session, TargetTable table, boolean indexed) {
    String alter = "alter table " + table.sql() + " ";
    session.execute(
        alter
            + "add if not exists "
            + READ_ID
            + ", add _sluice_op text default 'r', reset (fillfactor); "
            + alter
            + "alter _sluice_id drop expression, alter _sluice_op drop default");
    new Rekeying(session, table).dropKey();
    if (table.definition().keyed() || !indexed) {
      session.execute(table.indexSql());
    }
  }

  /** Selects a key's last row among those that meet the condition. */
  static String latestSql(TargetTable table, String key, String condition) {
    return "select * from "
        + table.sql()
        + " k where ("
        + table.key("k.")
        + ") = ("
        + key
        + ") and "
        + condition
        + " order by _sluice_seq desc limit 1";
  }

  @Override
  public String removalSql() {
    TableDefinition definition = target.definition();
    String standing =
        definition.keyed()
            ? "select * from (select distinct on ("
                + target.key("")
                + ") "
                + target.key("")
                + ", _sluice_deleted from "
                + target.sql()
                + " where "
                + sinceTruncation()
                + " and "
                + target.within(scope)
                + " order by "
                + target.key("")
                + ", _sluice_seq desc) t"
                + " where not _sluice_deleted and not exists (select from "
                + shadow.sql()
                + " s where ("
                + target.key("t.")
                + ") = ("
                + shadow.key("s.")
                + "))"
            : "select * from (select "
                + String.join(", ", target.allColumns())
                + ", row_number() over (partition by _sluice_hash) as _sluice_c0 from "
                + target.sql()
                + " where not _sluice_deleted and "
                + sinceTruncation()
                + " and "
                + target.within(scope)
                + ") t join ("
                + copies("true")
                + ") had using (_sluice_hash) left join (select _sluice_hash, count(*) as"
                + " _sluice_c2 from "
                + shadow.sql()
                + " group by 1) s using (_sluice_hash) where _sluice_c0 <= _sluice_c1 -"
                + " coalesce(_sluice_c2, 0)";
    String columns =
        definition.keyed()
            ? target.key("")
            : String.join(", ", target.allColumns().subList(4, target.allColumns().size()));
    return "insert into "
        + target.sql()
        + " (_sluice_seq, _sluice_deleted, _sluice_id, _sluice_op, "
        + columns
        + ") select "
        + sequence
        + ", true, 'gone:"
        + sequence
        + ":' || row_number() over (), 'd', "
        + columns
        + " from ("
        + standing
        + ") t";
  }

  /** By the rows' text, since one that only seems to differ would be appended twice. */
  @Override
  public String missingSql() {
    return target.definition().keyed()
        ? "select s.* from "
            + shadow.sql()
            + " s left join lateral ("
            + latestSql(target, shadow.key("s."), sinceTruncation())
            + ") t on true where "
            + anyMayDiffer
            + " or t._sluice_deleted is not false or "
            + target.row("t.")
            + "::text <> "
            + shadow.row("s.")
            + "::text"
        : "select s.* from (select _sluice_hash from "
            + shadow.sql()
            + " group by 1) h left join lateral ("
            + copies("_sluice_hash = h._sluice_hash")
            + ") had on true,"
            + " lateral (select * from "
            + shadow.sql()
            + " where _sluice_hash = h._sluice_hash order by _sluice_seq offset"
            + " greatest(had._sluice_c1, 0)) s";
  }

  @Override
  public String insertSql(String rows) {
    List<String> cells = shadow.allColumns();
    return "insert into "
        + target.sql()
        + " ("
        + String.join(", ", target.allColumns())
        + ") select "
        + sequence
        + ", false, 'read:' || _sluice_seq, 'r', "
        + String.join(", ", cells.subList(2, cells.size()))
        + " from ("
        + rows
        + ") s";
  }

  /** Selects each hash, and how many rows stand with it. */
  private String copies(String condition) {
    return "select _sluice_hash, sum(case when _sluice_deleted then -1 else 1 end) as _sluice_c1"
        + " from "
        + target.sql()
        + " where "
        + condition
        + " and "
        + sinceTruncation()
        + " group by 1";
  }

  private String sinceTruncation() {
    return sinceTruncation(target);
  }

  /** A truncation's row is all nulls, so the index finds it. */
  static String sinceTruncation(TargetTable target) {
    String indexed =
        target.definition().keyed()
            ? target.column(target.definition().key().get(0))
            : TargetTable.HASH;
    return "_sluice_seq > (select coalesce(max(_sluice_seq), -1) from "
        + target.sql()
        + " where "
        + indexed
        + " is null and _sluice_op = 't')";
  }
}
