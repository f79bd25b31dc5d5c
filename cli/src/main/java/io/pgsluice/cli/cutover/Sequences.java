package io.pgsluice.cli.cutover;

import io.pgsluice.cli.pipeline.Databases;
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

  /** Returns how many it has set. */
  static int set(Databases databases) {
    List<List<String>> values =
        databases
            .source()
            .query(
                captured(databases)
                    ? "select id::oid::regclass::text, value::text, called::text from"
                        + " pgsluice.sequence_values(true)"
                    : "select "
                        + NAME
                        + ", last_value::text, 'true' from pg_sequences where last_value is not"
                        + " null and"
                        + OWN,
                row -> List.of(row.getString(1), row.getString(2), row.getString(3)));
    IntFunction<String[]> column =
        place -> values.stream().map(value -> value.get(place)).toArray(String[]::new);
    return databases
        .target()
        .texts(
            """
            select setval(seqrelid, value::int8, called::bool)::text
            from unnest(?::text[], ?::text[], ?::text[]) given (name, value, called) join pg_sequence on seqrelid = to_regclass(name)\
            """,
            column.apply(0),
            column.apply(1),
            column.apply(2))
        .size();
  }

  private static boolean captured(Databases databases) {
    return databases.pipeline().sourceConfig().capture().schema();
  }
}
