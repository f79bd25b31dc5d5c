package io.pgsluice.sink.apply;

import io.pgsluice.control.Scope;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.config.Writing;
import io.pgsluice.sink.layout.TargetTable;
import org.jspecify.annotations.Nullable;

/** The differences from a table that holds each row's latest version. */
record Versions(
    TargetTable shadow, TargetTable target, Writing writing, @Nullable Scope scope, long sequence)
    implements Differences {
  @Override
  public String removalSql() {
    boolean overwrites = writing.mode() == SinkConfig.WriteMode.OVERWRITE;
    String delete = target.deleteSql(writing.soft(), Long.toString(sequence));
    if (target.definition().keyed()) {
      return delete
          + "(select) nothing where "
          + target.within(scope)
          + " and "
          + (overwrites ? "" : "not t._sluice_deleted and ")
          + "not exists (select from "
          + shadow.sql()
          + " s where "
          + sameKey()
          + ")";
    }
    return delete
        + "("
        + surplus(target, shadow)
        + ") s where t.ctid = s.ctid and t.tableoid = s.tableoid"
        + (overwrites ? "; delete from " + target.sql() + " where _sluice_deleted" : "");
  }

  /** By the rows' bytes, since not every type has equality, and some that do ignore differences. */
  @Override
  public String missingSql() {
    return target.definition().keyed()
        ? "select * from "
            + shadow.sql()
            + " s where not exists (select from "
            + target.sql()
            + " t where "
            + sameKey()
            + " and not t._sluice_deleted and record_image_eq("
            + target.row("t.")
            + ", "
            + shadow.row("s.")
            + "))"
        : surplus(shadow, target);
  }

  @Override
  public String insertSql(String rows) {
    return "insert into "
        + target.sql()
        + " as t ("
        + String.join(", ", target.allColumns())
        + ") select "
        + String.join(", ", shadow.allColumns())
        + " from ("
        + rows
        + ") s"
        + (target.definition().keyed() ? target.upsertSql() : "");
  }

  private String sameKey() {
    return "(" + target.key("t.") + ") = (" + shadow.key("s.") + ")";
  }

  /** The copies of each row that one keyless table has beyond those of the other. */
  private String surplus(TargetTable table, TargetTable other) {
    return "select a.* from (select tableoid, ctid, "
        + String.join(", ", table.allColumns())
        + ", row_number() over (partition by _sluice_hash) as _sluice_id from "
        + table.sql()
        + " where not _sluice_deleted and "
        + table.within(scope)
        + ") a"
        + " left join (select _sluice_hash, count(*) as copies from "
        + other.sql()
        + " where not _sluice_deleted and "
        + other.within(scope)
        + " group by 1) b using (_sluice_hash) where a._sluice_id >"
        + " coalesce(b.copies, 0)";
  }
}
