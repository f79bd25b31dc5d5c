package io.pgsluice.source.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgsluice.model.Digest;
import io.pgsluice.postgres.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Stream;

/** The SQL that installs the capture in a database. */
final class Script {
  /** Descriptions must not follow the settings of whoever runs the DDL. */
  private static final String PINNED =
      """
      set search_path = pg_catalog, pg_temp set TimeZone = 'UTC' set DateStyle = 'ISO, YMD' set IntervalStyle = postgres
        set extra_float_digits = 3 set bytea_output = hex set lc_monetary = 'C' set standard_conforming_strings = on
        set quote_all_identifiers = off set jit = off set client_min_messages = error set plan_cache_mode = force_generic_plan
        set enable_indexscan = on set enable_nestloop = on\
      """;

  private static final String FUNCTIONS =
      Stream.of(
              "store",
              "parts",
              "relations",
              "attachments",
              "definitions",
              "globals",
              "describing",
              "comparing",
              "following",
              "access")
          .map(Script::read)
          .collect(joining("\n"))
          .replace(":pinned", PINNED);

  /** The comment on the table, by which a source knows that the functions are its own. */
  static final String MARK = "Descriptions for pgsluice, by script " + Digest.of(FUNCTIONS, 12);

  /**
   * It belongs in the transaction that makes the table, since a mirror drops whatever a read of
   * that lacks.
   */
  static final String FILL = "select pgsluice.compare(true, false);\n";

  private Script() {}

  static String of(boolean triggers) {
    return FUNCTIONS
        + "\ncomment on table pgsluice.objects is "
        + Sql.literal(MARK)
        + ";\n"
        + (triggers ? read("triggers") : "");
  }

  /**
   * With what a role that is no superuser needs, and its place in the publication if that exists.
   */
  static String forAdministrator(String role, String publication) {
    return "begin;\n"
        + of(true)
        + FILL
        + """
        grant usage on schema pgsluice to %1$s;
        grant select on pgsluice.objects to %1$s;
        grant execute on function pgsluice.compare, pgsluice.catalog_version, pgsluice.sequence_values to %1$s;
        %2$s
        commit;
        """
            .formatted(Sql.name(role), publication);
  }

  private static String read(String name) {
    try (InputStream in = requireNonNull(Script.class.getResourceAsStream(name + ".sql"))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
