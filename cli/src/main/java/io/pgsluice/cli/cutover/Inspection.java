package io.pgsluice.cli.cutover;

import io.pgsluice.catalog.Description;
import io.pgsluice.cli.pipeline.Copy;
import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.MirrorSettings;
import io.pgsluice.source.config.CaptureSettings;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.table.SourceTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Looks for all that keeps a mirror from being the same as its source, but for its rows. */
final class Inspection {
  private static final String RELATIONS =
      " from pg_class c join pg_namespace n on n.oid = relnamespace where nspname !~"
          + " '^(pg_|information_schema$|pgsluice$)'";
  private static final String NAME = "select format('%I.%I', nspname, relname)";

  private static final List<String> TRAITS =
      List.of("encoding or locale", "owner", "grants", "ALTER DATABASE settings");
  private static final String DATABASE =
      """
      select lower(replace(concat_ws(' ', pg_encoding_to_char(encoding), datcollate, datctype, to_jsonb(d) ->> 'datlocale', to_jsonb(d) ->> 'daticulocale'), '-', '')),
        pg_get_userbyid(datdba),
        array(select unnest(coalesce(datacl, acldefault('d', datdba)))::text collate "C" order by 1)::text,
        array(select unnest(setconfig) collate "C" from pg_db_role_setting where setdatabase = d.oid and setrole = 0 order by 1)::text
      from pg_database d where datname = current_database()\
      """;

  private final Databases databases;
  private final SourceConfig config;
  private final Set<Blocker.Kind> acknowledged;
  private final List<Blocker> found = new ArrayList<>();

  Inspection(Databases databases, Set<Blocker.Kind> acknowledged) {
    this.databases = databases;
    this.config = databases.pipeline().sourceConfig();
    this.acknowledged = acknowledged;
  }

  List<Blocker> of(List<SourceTable> tables) {
    Copy copy = databases.copy();
    waiting(copy, tables);
    copy.holds().forEach(hold -> add(Blocker.Kind.HOLDS, hold.table() + ": " + hold.reason()));
    emptyViews();
    logins();
    leftOut(copy);
    unselected(tables);
    if (!config.capture().schema()) {
      add(
          Blocker.Kind.SCHEMA_CHANGES,
          "This pipeline carries no DDL. See that both databases have had the same migrations.");
    }
    return found;
  }

  private void waiting(Copy copy, List<SourceTable> tables) {
    Map<String, Copy.Table> shown = copy.tables();
    Stream.concat(
            tables.stream().map(SourceTable::name),
            Stream.of(Description.TABLE).filter(descriptions -> config.capture().any()))
        .forEach(
            name -> {
              Copy.Table table = shown.get(name.toString());
              if (table == null || !table.flows()) {
                add(
                    Blocker.Kind.WAITING,
                    table == null ? "The target has not heard of " + name + "." : table.said());
              }
            });
    tables.stream()
        .filter(table -> table.problem() != null || table.selection().paused())
        .filter(
            table ->
                Optional.ofNullable(shown.get(table.name().toString()))
                    .filter(Copy.Table::flows)
                    .isPresent())
        .forEach(
            table ->
                add(
                    Blocker.Kind.WAITING,
                    Objects.requireNonNullElse(table.problem(), table.name() + " is paused.")));
    copy.objects("waiting").forEach(item -> add(Blocker.Kind.WAITING, item.said()));
  }

  /**
   * The sink's own role is there without being carried, and the database is compared as it stands.
   */
  private void leftOut(Copy copy) {
    MirrorSettings sink = databases.pipeline().sinkConfig().mirror();
    Stream.of(MirrorSettings.OWNERS, MirrorSettings.PRIVILEGES)
        .filter(flag -> !sink.settings().get(flag))
        .forEach(
            flag ->
                add(
                    Blocker.Kind.NOT_CARRIED,
                    "The objects' " + flag.name() + ", since that setting is false on the sink."));
    Stream.of(MirrorSettings.COMMENT, MirrorSettings.SECURITY_LABEL)
        .filter(kind -> !sink.makes(kind))
        .forEach(
            kind ->
                add(
                    Blocker.Kind.NOT_CARRIED,
                    "Each " + kind + ", which the sink's objects or objects.exclude leaves out."));
    String own = databases.target().text("select quote_ident(session_user)");
    copy.objects("left out").stream()
        .filter(
            item ->
                !item.kind().equals("database")
                    && !(Set.of("role", "powers", "password").contains(item.kind())
                        && (" " + item.name()).endsWith(" " + own)))
        .forEach(item -> add(Blocker.Kind.NOT_CARRIED, item.said()));
    List<String> ours = databases.source().first(DATABASE, Inspection::traits).orElseThrow();
    List<String> theirs = databases.target().first(DATABASE, Inspection::traits).orElseThrow();
    IntStream.range(0, TRAITS.size())
        .filter(i -> !ours.get(i).equals(theirs.get(i)))
        .forEach(
            i ->
                add(
                    Blocker.Kind.NOT_CARRIED,
                    "The two databases differ in their " + TRAITS.get(i) + "."));
  }

  private static List<String> traits(ResultSet row) throws SQLException {
    return List.of(row.getString(1), row.getString(2), row.getString(3), row.getString(4));
  }

  private void emptyViews() {
    Set<String> filled =
        Set.copyOf(
            databases.source().texts(NAME + RELATIONS + " and relkind = 'm' and relispopulated"));
    databases
        .target()
        .texts(NAME + RELATIONS + " and relkind = 'm' and not relispopulated")
        .stream()
        .filter(filled::contains)
        .forEach(
            view ->
                add(
                    Blocker.Kind.EMPTY_VIEWS,
                    "On the target, run: REFRESH MATERIALIZED VIEW " + view + ";"));
  }

  /**
   * Those of the source that may open its database. Where hashes cannot be read, any may have a
   * password.
   */
  private void logins() {
    Map<String, Boolean> theirs =
        passwords(databases.target(), "true", config.settings().get(CaptureSettings.PASSWORDS));
    passwords(
            databases.source(), "has_database_privilege(oid, current_database(), 'connect')", true)
        .forEach(
            (role, hasPassword) -> {
              if (!theirs.containsKey(role)) {
                add(
                    Blocker.Kind.NOT_CARRIED,
                    "Login " + Sql.name(role) + " is not on the target, or cannot log in there.");
              } else if (hasPassword
                  && !theirs.get(role)
                  && !role.equals(databases.target().text("select session_user"))) {
                add(
                    Blocker.Kind.PASSWORDS,
                    "Login "
                        + Sql.name(role)
                        + " has no password on the target, as far as can be seen. Set it there, or"
                        + " set roles.passwords in the source's config.");
              }
            });
  }

  private static Map<String, Boolean> passwords(
      Session session, String conditionSql, boolean ifHidden) {
    boolean readable = session.test("select has_table_privilege('pg_authid', 'select')");
    Map<String, Boolean> logins = new TreeMap<>();
    session
        .query(
            "select rolname, rolpassword is not null from "
                + (readable ? "pg_authid" : "pg_roles")
                + " where rolcanlogin and "
                + conditionSql,
            row -> Map.entry(row.getString(1), readable ? row.getBoolean(2) : ifHidden))
        .forEach(login -> logins.put(login.getKey(), login.getValue()));
    return logins;
  }

  private void unselected(List<SourceTable> tables) {
    long[] selected = tables.stream().mapToLong(table -> table.catalog().oid()).toArray();
    databases
        .source()
        .texts(
            NAME
                + RELATIONS
                + """
                 and relkind in ('r', 'p') and not relispartition and relpersistence = 'p' and c.oid::int8 <> all (?::int8[])
                  and not exists (select from pg_depend where (classid, objid, deptype) = (c.tableoid, c.oid, 'e')) order by 1\
                """,
            (Object) selected)
        .forEach(
            table ->
                add(
                    Blocker.Kind.NOT_CARRIED,
                    "The rows of " + table + ", which is not among the streams."));
    tables.stream()
        .filter(SourceTable::restricted)
        .forEach(
            table ->
                add(
                    Blocker.Kind.NOT_CARRIED,
                    "Some rows or columns of " + table.name() + ", which its stream leaves out."));
    if (config.capture().schema()) {
      databases
          .source()
          .texts(
              "select nspname from pg_namespace where nspname !~"
                  + " '^(pg_|information_schema$|pgsluice$)' order by 1")
          .stream()
          .filter(
              schema ->
                  config.settings().get(SourceConfig.TABLES).stream()
                      .noneMatch(pattern -> pattern.matchesSchema(schema)))
          .forEach(
              schema ->
                  add(
                      Blocker.Kind.NOT_CARRIED,
                      "Schema " + Sql.name(schema) + ", which no stream names."));
    }
    Sequences.unreadable(databases)
        .forEach(
            sequence ->
                add(
                    Blocker.Kind.NOT_CARRIED,
                    "The value of sequence "
                        + sequence
                        + ", which the source's role may not read."));
  }

  private void add(Blocker.Kind kind, String text) {
    found.add(new Blocker(kind, text, acknowledged.contains(kind)));
  }
}
