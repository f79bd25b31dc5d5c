package io.pgsluice.cli.cutover;

import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.config.TablePattern;
import io.pgsluice.source.config.SourceConfig;
import java.util.List;
import java.util.function.IntFunction;

/** Brings the target's sequences up to the source's, by name. */
final class Sequences {
  private static final String OWN = " schemaname !~ '^(pg_|pgsluice$)'";
  private static final String NAME = "format('%I.%I', schemaname, sequencename)";

  private Sequences() {}

  /** The capture reads them with an administrator's rights. */
  static List<String> unreadable(Databases databases) {
    return captured(databases)
        ? List.of()
        : databases
            .source()
            .texts(
                "select "
                    + NAME
                    + " from pg_sequences where"
                    + OWN
                    + " and not has_sequence_privilege("
                    + NAME
                    + ", 'select, usage') order by 1");
  }

  /**
   * Those of the selected schemas, and never backwards: the target may use one of the same name
   * itself. Returns how many it has set.
   */
  static int set(Databases databases) {
    List<TablePattern> selected =
        databases.pipeline().sourceConfig().settings().get(SourceConfig.TABLES);
    List<List<String>> values =
        databases
            .source()
            .query(
                captured(databases)
                    ? "select nspname, id::oid::regclass::text, value::text from"
                        + " pgsluice.sequence_values(false) join pg_class c on c.oid = id::oid"
                        + " join pg_namespace n on n.oid = relnamespace"
                    : "select schemaname, "
                        + NAME
                        + ", last_value::text from pg_sequences where last_value is not null and"
                        + OWN,
                row -> List.of(row.getString(1), row.getString(2), row.getString(3)))
            .stream()
            .filter(
                value -> selected.stream().anyMatch(pattern -> pattern.matchesSchema(value.get(0))))
            .toList();
    IntFunction<String[]> column =
        place -> values.stream().map(value -> value.get(place)).toArray(String[]::new);
    return databases
        .target()
        .texts(
            """
            select setval(seqrelid, value::int8)::text
            from unnest(?::text[], ?::text[]) given (name, value) join pg_sequence on seqrelid = to_regclass(name)
            where seqcycle or coalesce(sign(value::numeric - pg_sequence_last_value(seqrelid)) * sign(seqincrement) >= 0, true)\
            """,
            column.apply(1),
            column.apply(2))
        .size();
  }

  private static boolean captured(Databases databases) {
    return databases.pipeline().sourceConfig().capture().schema();
  }
}
