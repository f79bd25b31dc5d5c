package io.pgsluice.source.table;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.source.config.SyncSettings;
import java.util.Optional;

/** The column by which an incremental sync finds new rows. */
public record Cursor(CatalogColumn column, Kind kind, SyncSettings.Lookback lookback) {
  /** What its values are. */
  public enum Kind {
    NUMBER("is not null"),
    DECIMAL("< 'Infinity'"),
    TEXT("is not null"),
    /** The minute allows for an application whose clock is a little behind. */
    INSTANT("<= now() - interval '1 minute'"),
    /** The writers' time zone is not known, and none is further behind UTC. */
    LOCAL_TIME("<= localtimestamp - interval '12 hours 1 minute'");

    private final String reachedSql;

    Kind(String reachedSql) {
      this.reachedSql = reachedSql;
    }

    public static Optional<Kind> of(CatalogColumn column) {
      return Optional.ofNullable(
          switch (column.baseSql()) {
            case "smallint", "integer", "bigint" -> NUMBER;
            case "numeric" -> DECIMAL;
            case "text", "character varying", "bpchar" -> TEXT;
            case "timestamp with time zone" -> INSTANT;
            case "timestamp without time zone", "date" -> LOCAL_TIME;
            default -> null;
          });
    }

    /**
     * A condition on the values that writers have come to, which leaves out those in the future.
     */
    public String reachedSql() {
      return reachedSql;
    }

    boolean takes(SyncSettings.Lookback lookback) {
      return lookback.amount() == 0
          || (this != TEXT && lookback.timed() == (this == INSTANT || this == LOCAL_TIME));
    }
  }
}
