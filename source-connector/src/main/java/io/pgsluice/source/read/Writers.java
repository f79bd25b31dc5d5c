package io.pgsluice.source.read;

import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.model.Snapshot;
import io.pgsluice.postgres.Session;
import io.pgsluice.source.table.SourceTable;
import java.util.Set;

/** The open transactions that have written to a table, and a snapshot from the same moment. */
public record Writers(Set<String> transactions, Snapshot snapshot) {
  static Writers onPrimary(Session session, SourceTable table) {
    return new Writers(
        Set.copyOf(
            session.texts(
                """
                select virtualtransaction from pg_locks
                where relation = any (?::int8[]::oid[]) and mode = 'RowExclusiveLock' and granted
                  and database = (select oid from pg_database where datname = current_database())\
                """,
                (Object)
                    table.catalog().members().stream().mapToLong(CatalogMember::oid).toArray())),
        session.snapshot());
  }
}
