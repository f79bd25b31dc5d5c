package io.pgsluice.source.config;

import io.pgsluice.config.ColumnPattern;
import io.pgsluice.config.Problems;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import io.pgsluice.config.TablePattern;
import io.pgsluice.model.TableName;
import java.util.List;
import java.util.stream.Stream;

/** The settings that say what is described to a mirror. */
public record CaptureSettings(Settings settings) {
  public static final Setting<Boolean> DDL =
      Setting.flag(
          "ddl.capture",
          false,
          "Describes the objects of the selected schemas, their changes and their sequences'"
              + " values, for a sink with `target.layout=mirror`.");
  public static final Setting<Boolean> TRIGGERS =
      Setting.flag(
          "ddl.triggers",
          true,
          "With `false` no event trigger is made, which takes a superuser. Changes are then found"
              + " by comparing the catalog, some seconds after their rows.");
  public static final Setting<List<TablePattern>> SCHEMA_ONLY =
      Setting.text(
          "tables.schema.only",
          "",
          TablePattern::parseList,
          "Tables that a mirror gets without their rows.");
  public static final Setting<Boolean> ROLES =
      Setting.flag(
          "roles.capture", false, "Describes roles, their memberships and their settings.");
  public static final Setting<List<ColumnPattern>> ROLE_NAMES =
      Setting.columns("roles", "The roles to describe: names or wildcards. Defaults to all.");
  public static final Setting<List<ColumnPattern>> ROLES_EXCLUDE =
      Setting.columns("roles.exclude", "Roles to leave out.");
  public static final Setting<Boolean> PASSWORDS =
      Setting.flag(
          "roles.passwords", false, "Also sends the roles' password hashes, through Kafka.");
  public static final Setting<Boolean> DATABASES =
      Setting.flag(
          "databases.capture",
          false,
          "Describes the cluster's databases, with their settings and grants and without their"
              + " contents.");
  public static final Setting<Boolean> TABLESPACES =
      Setting.flag(
          "tablespaces.capture", false, "Describes tablespaces, and which objects are in them.");

  static final List<Setting<?>> ALL =
      List.of(
          DDL,
          TRIGGERS,
          SCHEMA_ONLY,
          ROLES,
          ROLE_NAMES,
          ROLES_EXCLUDE,
          PASSWORDS,
          DATABASES,
          TABLESPACES);

  public boolean any() {
    return Stream.of(DDL, ROLES, DATABASES, TABLESPACES).anyMatch(settings::get);
  }

  public boolean schema() {
    return settings.get(DDL);
  }

  public boolean triggers() {
    return schema() && settings.get(TRIGGERS);
  }

  public boolean schemaOnly(TableName table) {
    return settings.get(SCHEMA_ONLY).stream().anyMatch(pattern -> pattern.matches(table));
  }

  /** A text that changes when the descriptions have to be sent again. */
  public String terms() {
    return Stream.concat(ALL.stream(), Stream.of(SourceConfig.TABLES, SourceConfig.TABLES_EXCLUDE))
        .map(settings::get)
        .toList()
        .toString();
  }

  void check(Problems problems) {
    needs(DDL, List.of(TRIGGERS, SCHEMA_ONLY), problems);
    needs(ROLES, List.of(ROLE_NAMES, ROLES_EXCLUDE, PASSWORDS), problems);
    if (any()) {
      settings
          .otherThan(SyncSettings.SYNC, SyncSettings.Mode.CDC)
          .forEach(
              name ->
                  problems.add(
                      name,
                      "A mirror's tables and descriptions follow the log. Remove it, or give this"
                          + " table a source of its own"));
      if (!settings.get(SyncSettings.READ_FIRST)) {
        problems.add(
            SyncSettings.READ_FIRST,
            "Descriptions need their first read. Write table.*.*.read.first instead");
      }
    }
  }

  private void needs(Setting<Boolean> flag, List<Setting<?>> details, Problems problems) {
    details.stream()
        .filter(detail -> !settings.get(flag) && !settings.changed(detail).isEmpty())
        .forEach(
            detail ->
                problems.add(
                    detail, "It applies with " + flag.name() + "=true. Set that, or remove it"));
  }
}
