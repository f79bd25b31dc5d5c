package io.pgsluice.sink.schema;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.Layout;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.MirrorSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The SQL for what other objects do not depend on: options, privileges, comments and security
 * labels.
 */
record Dressing(Workshop shop, Item item, Site.Found found, @Nullable Description before) {
  /** A type change resets a column's options. */
  List<String> options() {
    Description wanted = item.wanted();
    List<Description.Option> had = before == null ? List.of() : before.options();
    boolean retyped = before != null && !stamps(before).equals(stamps(wanted));
    Stream<String> resets =
        had.stream()
            .filter(option -> !wanted.options().contains(option))
            // That would undo what an index has just set, or rewrite the table twice.
            .filter(
                option ->
                    !option.reset().matches("(REPLICA|SET TABLESPACE|SET ACCESS).*")
                        || wanted.options().stream()
                            .noneMatch(other -> other.reset().equals(option.reset())))
            .flatMap(option -> clause(option.column(), option.reset()));
    Stream<String> sets =
        wanted.options().stream()
            .filter(option -> !had.contains(option) || (retyped && option.column() > 0))
            .flatMap(option -> clause(option.column(), option.set()));
    return Stream.concat(resets, sets).toList();
  }

  boolean regrants() {
    Description wanted = item.wanted();
    return shop.get(MirrorSettings.PRIVILEGES)
        && (wanted.customGrants() || !wanted.grants().isEmpty())
        && (before == null || !before.grants().equals(wanted.grants()));
  }

  List<String> remarks() {
    Description wanted = item.wanted();
    List<String> statements = new ArrayList<>();
    if (shop.config().mirror().makes(MirrorSettings.COMMENT)) {
      // These two come with a comment of Postgres' own.
      Map<Integer, String> had =
          before != null
              ? before.comments()
              : item.is(ObjectKind.SCHEMA) || item.is(ObjectKind.EXTENSION)
                  ? Map.of(0, "")
                  : Map.of();
      Stream.concat(had.keySet().stream(), wanted.comments().keySet().stream())
          .distinct()
          .filter(column -> !Objects.equals(had.get(column), wanted.comments().get(column)))
          .forEach(
              column ->
                  subject(column)
                      .forEach(
                          subject ->
                              statements.add(
                                  "COMMENT ON "
                                      + subject
                                      + " IS "
                                      + Sql.literal(wanted.comments().get(column)))));
    }
    if (shop.config().mirror().makes(MirrorSettings.SECURITY_LABEL)) {
      List<Description.Label> had = before == null ? List.of() : before.labels();
      had.stream()
          .filter(label -> !wanted.labels().contains(label))
          .flatMap(label -> label(label, null))
          .forEach(statements::add);
      wanted.labels().stream()
          .filter(label -> !had.contains(label))
          .flatMap(label -> label(label, label.label()))
          .forEach(statements::add);
    }
    return statements;
  }

  private Stream<String> label(Description.Label label, @Nullable String text) {
    return subject(label.column())
        .map(
            subject ->
                "SECURITY LABEL FOR "
                    + Sql.name(label.provider())
                    + " ON "
                    + subject
                    + " IS "
                    + Sql.literal(text));
  }

  /** Empty for a column that is gone. */
  private Stream<String> subject(int column) {
    return column == 0
        ? Stream.of(found.sql())
        : item
            .wanted()
            .column(column)
            .map(known -> "COLUMN " + found.identity() + "." + Sql.name(known.name()))
            .stream();
  }

  private Stream<String> clause(int column, @Nullable String clause) {
    String alter =
        found.index() != null
            ? "ALTER INDEX " + found.index()
            : item.is(ObjectKind.TABLE)
                ? "ALTER TABLE ONLY " + found.identity()
                : "ALTER " + found.sql();
    return clause == null
        ? Stream.empty()
        : column == 0
            ? Stream.of(alter + " " + clause)
            : item
                .wanted()
                .column(column)
                .map(known -> alter + " ALTER " + Sql.name(known.name()) + " " + clause)
                .stream();
  }

  private static List<String> stamps(Description object) {
    return object.columns().stream().map(Layout.Attribute::stamp).toList();
  }
}
