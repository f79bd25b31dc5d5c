package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.postgres.Sql;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The SQL that gives an object exactly the described privileges, in their order. */
record Grants(Workshop shop, Item item, Site.Found found) {
  private static final Map<String, String> ACL_COLUMNS =
      Map.of(
          "pg_class",
          "relacl",
          "pg_proc",
          "proacl",
          "pg_type",
          "typacl",
          "pg_namespace",
          "nspacl",
          "pg_database",
          "datacl",
          "pg_tablespace",
          "spcacl",
          "pg_default_acl",
          "defaclacl");

  /** Whoever has a privilege on it. Empty while it has Postgres' defaults. */
  List<String> holders() {
    String column = ACL_COLUMNS.get(item.catalog());
    return column == null
        ? List.of()
        : shop.session()
            .texts(
                "select distinct case when grantee = 0 then 'PUBLIC' else grantee::regrole::text"
                    + " end from (select ?::int8::oid) o (id), lateral (select "
                    + column
                    + " from "
                    + item.catalog()
                    + " where oid = id"
                    + (column.equals("relacl")
                        ? " union all select attacl from pg_attribute where attrelid = id and not"
                            + " attisdropped"
                        : "")
                    + ") a (acl), aclexplode(acl)",
                item.oid());
  }

  /**
   * The first takes all away. A grant that fails, as one to a missing role does, need not keep the
   * others from being made.
   */
  List<String> statements(List<String> holders) {
    Description wanted = item.wanted();
    return Stream.concat(
            Stream.of(revokeSql(holders)),
            wanted.grants().stream()
                .map(
                    grant -> {
                      String columns =
                          wanted
                              .column(grant.column())
                              .map(column -> " (" + Sql.name(column.name()) + ")")
                              .orElse("");
                      String grantee = grant.grantee();
                      String sql =
                          head()
                              + "GRANT "
                              + Sql.list(grant.privileges(), privilege -> privilege + columns)
                              + " ON "
                              + object()
                              + " TO "
                              + (grantee == null
                                  ? "PUBLIC"
                                  : Sql.name(
                                      grantee.equals(wanted.owner()) && !defaults()
                                          ? shop.owner(wanted)
                                          : grantee))
                              + (grant.grantable() ? " WITH GRANT OPTION" : "");
                      String grantor = grant.grantor();
                      return grantor == null || defaults()
                          ? sql
                          : "SET LOCAL ROLE "
                              + Sql.name(grantor)
                              + "; "
                              + sql
                              + "; SET LOCAL ROLE NONE";
                    }))
        .toList();
  }

  /** For default privileges: goes back to Postgres' own. */
  String resetSql() {
    Description shaped = requireNonNull(item.copy()).shaped();
    String owner =
        shop.session()
            .text(
                "select defaclrole::regrole::text from pg_default_acl where oid = ?::int8::oid",
                item.oid());
    return head()
        + "REVOKE ALL ON "
        + object()
        + " FROM "
        + String.join(", ", Stream.concat(Stream.of("PUBLIC"), holders().stream()).toList())
        + (shaped.schema() != null
            ? ""
            : "; "
                + head()
                + "GRANT ALL ON "
                + object()
                + " TO "
                + owner
                + (object().matches("functions|types") ? ", PUBLIC" : ""));
  }

  private String revokeSql(List<String> holders) {
    String owner =
        Sql.name(defaults() ? requireNonNull(item.wanted().owner()) : shop.owner(item.wanted()));
    return head()
        + "REVOKE ALL ON "
        + object()
        + " FROM "
        + Stream.concat(Stream.of("PUBLIC", owner), holders.stream())
            .distinct()
            .collect(joining(", "))
        + " CASCADE";
  }

  private boolean defaults() {
    return item.is(ObjectKind.DEFAULT_PRIVILEGES);
  }

  /** Such an identity reads "for role r in schema s on tables". */
  private String head() {
    return defaults()
        ? "ALTER DEFAULT PRIVILEGES "
            + found.identity().substring(0, found.identity().lastIndexOf(" on ") + 1)
        : "";
  }

  private String object() {
    return defaults()
        ? found.identity().substring(found.identity().lastIndexOf(" on ") + " on ".length())
        : found.type().endsWith("view") ? found.identity() : found.sql();
  }
}
