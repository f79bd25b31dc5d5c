package io.pgsluice.source.slot;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.config.Settings;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.source.config.MaskSettings;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.mask.ColumnMask;
import io.pgsluice.source.mask.Mould;
import io.pgsluice.source.mask.Rule;
import io.pgsluice.source.table.Cursor;
import io.pgsluice.source.table.Finding;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds the masks whose results would not serve the column's part in its table. */
record MaskChecks(SourceConfig config, Session session, SourceTable table) {
  private record Duties(boolean unique, boolean notNull, boolean partitionKey) {}

  List<Finding> findings() {
    List<ColumnMask> masks = table.selection().masking().columns();
    Map<String, Duties> duties = masks.isEmpty() ? Map.of() : duties();
    return masks.stream()
        .flatMap(
            mask -> {
              CatalogColumn column = table.columns().get(mask.position());
              // One that has just been renamed or dropped is judged by the next look.
              return problem(
                      mask,
                      column,
                      duties.getOrDefault(column.name(), new Duties(false, false, false)))
                  .or(() -> literals(mask, column))
                  .stream()
                  .map(
                      problem ->
                          Finding.ofMask(
                              config
                                  .masks()
                                  .ruleOf(table.name(), column.name())
                                  .map(Settings.ForColumns::key)
                                  .orElse(MaskSettings.MASK.name()),
                              table.name(),
                              column.name(),
                              mask.mask().rule(),
                              problem));
            })
        .toList();
  }

  private Optional<String> problem(ColumnMask mask, CatalogColumn column, Duties duties) {
    Cursor cursor = table.selection().cursor();
    List<Integer> key = table.definition().key();
    boolean distinct = mask.mask().keepsDistinct();
    boolean mirrored = config.capture().schema();
    if (cursor != null && cursor.column().equals(column)) {
      return Optional.of(
          "It is the cursor, whose values go into Connect's offsets. Use another cursor.");
    }
    if (key.contains(mask.position()) && !distinct) {
      return Optional.of(
          "It is part of the key, whose values must stay distinct. Use uuid, or hash with room for"
              + " 24 characters.");
    }
    if (duties.unique() && !distinct && mask.kind() != Rule.Kind.NULL && !spellsOut(mask, key)) {
      return Optional.of(
          "It is unique, so its values must stay distinct. Use null, uuid, hash with room for 24"
              + " characters, or a template that has the key, with text between any two columns.");
    }
    if (key.isEmpty()
        && mask.inputs().stream()
            .map(table.selection().kept()::get)
            .anyMatch(table.computed()::contains)) {
      return Optional.of(
          "The log lacks the generated columns of this keyless table's old rows. Name other"
              + " columns.");
    }
    if (mirrored && duties.notNull() && mask.kind() == Rule.Kind.NULL) {
      return Optional.of("It is NOT NULL, in the mirror too. Use redact.");
    }
    return mirrored && duties.partitionKey()
        ? Optional.of("A mirror's rows would not fit their partitions. Use none, or a warehouse.")
        : Optional.empty();
  }

  private static boolean spellsOut(ColumnMask mask, List<Integer> key) {
    return mask.kind() == Rule.Kind.TEMPLATE
        && !key.isEmpty()
        && mask.inputs().containsAll(key)
        && !mask.mask().rule().texts().subList(1, mask.inputs().size()).contains("");
  }

  /** Records take values as Postgres prints them. */
  private Optional<String> literals(ColumnMask mask, CatalogColumn column) {
    for (String literal :
        mask.mask().mould().is(Mould.Family.TEXT)
            ? List.<String>of()
            : mask.mask().rule().literals()) {
      try {
        String printed =
            session
                .lines(
                    "select format('%s', "
                        + Sql.literal(literal)
                        + "::"
                        + column.declaredSql()
                        + ")")
                .get(0);
        if (!printed.equals(literal)) {
          return Optional.of("Write " + literal + " as Postgres prints it: " + printed);
        }
      } catch (SluiceException e) {
        if (e.hasState("42501")) {
          return Optional.of(
              "The role may not use its type. Grant it USAGE on that type's schema.");
        }
        if (!e.badRow()) {
          throw e;
        }
        return Optional.of(literal + " is no value of its type, " + column.declaredSql() + ".");
      }
    }
    return Optional.empty();
  }

  /** In the table or any partition, none of which it locks. */
  private Map<String, Duties> duties() {
    return session
        .query(
            """
            with recursive tree (member) as (
              select ?::int8::oid
              union all select inhrelid from tree join pg_inherits on inhparent = member join pg_class c on c.oid = inhrelid and relispartition)
            select attname,
              bool_or(exists (select from pg_index where indrelid = attrelid and indisunique
                and (attnum = any ((indkey::int2[])[0:indnkeyatts - 1]) or indexprs::text ~ (':varattno ' || attnum || ' ')))),
              bool_or(attnotnull),
              bool_or(exists (select from pg_depend
                where (classid, objid, objsubid, refobjid, deptype) = ('pg_class'::regclass, attrelid, attnum, attrelid, 'i')))
            from tree join pg_attribute on attrelid = member and attnum > 0 group by attname\
            """,
            row ->
                Map.entry(
                    row.getString(1),
                    new Duties(row.getBoolean(2), row.getBoolean(3), row.getBoolean(4))),
            table.catalog().oid())
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
