package io.pgsluice.source.slot;

import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.table.SourceTable;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * An existing publication.
 *
 * @param mark its comment, which names the prefix of the source that created it, if one did
 * @param entries the tables in it, by OID
 */
record Publication(
    String name,
    boolean owned,
    String mark,
    boolean allOperations,
    boolean viaRoot,
    boolean storedGenerated,
    Map<Long, Entry> entries) {
  private static final String MARK = "Managed by pgsluice for prefix ";

  /** {@code listed} is false for a table that comes with its schema or with all tables. */
  record Entry(long id, TableName table, boolean listed, boolean filtered) {}

  static Optional<Publication> find(Session session, String name) {
    // Through jsonb, since some of these columns came after Postgres 14.
    Map<Long, Entry> entries = new HashMap<>();
    session
        .query(
            """
                      select c.oid::int8, coalesce(r.oid, p.oid)::int8, nspname, relname, r.oid is not null,
                        coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') is not null
                      from pg_publication p cross join lateral pg_get_publication_tables(p.pubname::text) t
                      join pg_class c on c.oid = t.relid join pg_namespace n on n.oid = relnamespace
                      left join pg_publication_rel r on prpubid = p.oid and prrelid = c.oid
                      where pubname = ?\
            """,
            row ->
                Map.entry(
                    row.getLong(1),
                    new Entry(
                        row.getLong(2),
                        new TableName(row.getString(3), row.getString(4)),
                        row.getBoolean(5),
                        row.getBoolean(6))),
            name)
        .forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
    return session.first(
        """
        select pg_has_role(pubowner, 'usage') and not pg_is_in_recovery(),
          coalesce(obj_description(oid, 'pg_publication'), ''),
          pubinsert and pubupdate and pubdelete and pubtruncate, pubviaroot,
          coalesce(to_jsonb(p) ->> 'pubgencols', 's') = 's'
        from pg_publication p where pubname = ?\
        """,
        row ->
            new Publication(
                name,
                row.getBoolean(1),
                row.getString(2),
                row.getBoolean(3),
                row.getBoolean(4),
                row.getBoolean(5),
                entries),
        name);
  }

  /** What {@link #managedSql} would make. */
  static Publication planned(String name) {
    return new Publication(name, true, "", true, true, true, Map.of());
  }

  static String managedSql(Session session, String name, String prefix) {
    return createSql(session, name, "")
        + " comment on publication "
        + Sql.name(name)
        + " is "
        + Sql.literal(MARK + prefix)
        + ";";
  }

  static String createSql(Session session, String name, String forTables) {
    return "CREATE PUBLICATION "
        + Sql.name(name)
        + forTables
        + " WITH (publish_via_partition_root = true"
        + (session.majorVersion() >= 18 ? ", publish_generated_columns = stored" : "")
        + ");";
  }

  /** The prefix of the source that takes tables out of it when it does not select them. */
  Optional<String> manager() {
    return mark.startsWith(MARK) ? Optional.of(mark.substring(MARK.length())) : Optional.empty();
  }

  boolean managedBy(String prefix) {
    return owned && manager().equals(Optional.of(prefix));
  }

  String alterSql(String action) {
    return "ALTER PUBLICATION " + Sql.name(name) + " " + action + ";";
  }

  String addSql(TableName table) {
    return alterSql("ADD TABLE ONLY " + Sql.name(table));
  }

  String dropSql(TableName table) {
    return alterSql("DROP TABLE ONLY " + Sql.name(table));
  }

  boolean has(SourceTable table) {
    return entries.containsKey(table.catalog().oid());
  }
}
