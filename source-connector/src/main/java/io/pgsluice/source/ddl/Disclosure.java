package io.pgsluice.source.ddl;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.config.ColumnPattern;
import io.pgsluice.config.Setting;
import io.pgsluice.config.TablePattern;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableName;
import io.pgsluice.source.config.CaptureSettings;
import io.pgsluice.source.config.MaskSettings;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.config.SyncSettings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Cuts descriptions down to what one source's settings select. All sources of a database share
 * their table.
 */
record Disclosure(SourceConfig config) {
  private static final List<String> NAMING =
      List.of("format", "kind", "address", "identity", "schema", "name", "current");

  /** Of an object that is not selected, only the name remains. */
  String of(String json) {
    Description object = Description.parse(json);
    ObjectNode shown = Json.read(json, ObjectNode.class);
    Optional<String> reason = reason(object);
    if (reason.isPresent()) {
      return Json.write(shown.retain(NAMING).put("leftOut", reason.get()));
    }
    TableName table = object.table();
    if (table != null && config.capture().schemaOnly(table)) {
      shown.remove("rows");
    }
    if (table != null) {
      hideFills(table, shown);
    }
    if (!config.settings().get(CaptureSettings.TABLESPACES)) {
      shown.putPOJO(
          "options",
          object.options().stream()
              .filter(option -> !option.reset().startsWith("SET TABLESPACE"))
              .toList());
    }
    return Json.write(shown);
  }

  /**
   * A new column's value in older rows. One that loses it is not sent, or its rows are read again.
   */
  private void hideFills(TableName table, ObjectNode description) {
    MaskSettings masks = config.masks();
    boolean anyMask = masks.any();
    List<ColumnPattern> excluded =
        config.settings().all(SyncSettings.COLUMNS_EXCLUDE, table).stream()
            .flatMap(List::stream)
            .toList();
    for (JsonNode column : description.path("layout").path("columns")) {
      String name = column.path("name").asText();
      boolean masked =
          anyMask && masks.ruleOf(table, name).filter(rule -> !rule.value().masks()).isEmpty();
      if (masked || excluded.stream().anyMatch(pattern -> pattern.excludes(name))) {
        ((ObjectNode) column).remove("fill");
      }
    }
  }

  private Optional<String> reason(Description object) {
    ObjectKind kind = object.kind();
    if (object.ofRole()) {
      String role = requireNonNull(object.name());
      List<ColumnPattern> named = config.settings().get(CaptureSettings.ROLE_NAMES);
      boolean selected =
          (named.isEmpty() || named.stream().anyMatch(pattern -> pattern.matches(role)))
              && config.settings().get(CaptureSettings.ROLES_EXCLUDE).stream()
                  .noneMatch(pattern -> pattern.matches(role));
      return off(CaptureSettings.ROLES)
          .or(
              () ->
                  kind == ObjectKind.PASSWORD
                      ? off(CaptureSettings.PASSWORDS)
                      : kind == ObjectKind.DATABASE_SETTINGS
                          ? off(CaptureSettings.DATABASES)
                          : Optional.empty())
          .or(() -> unless(selected, "The source does not select the role."));
    }
    if (kind.global()) {
      return off(
          kind == ObjectKind.TABLESPACE ? CaptureSettings.TABLESPACES : CaptureSettings.DATABASES);
    }
    TableName table = object.table();
    String schema = object.schema();
    return off(CaptureSettings.DDL)
        .or(
            () ->
                table != null
                    ? unless(selects(table), "The source does not select table " + table + ".")
                    : unless(
                        schema == null || selects(schema),
                        "The source selects nothing of its schema."));
  }

  private boolean selects(TableName table) {
    return selecting().anyMatch(pattern -> pattern.matches(table))
        && config.settings().get(SourceConfig.TABLES_EXCLUDE).stream()
            .noneMatch(pattern -> pattern.matches(table));
  }

  private boolean selects(String schema) {
    return selecting().anyMatch(pattern -> pattern.matchesSchema(schema));
  }

  private Stream<TablePattern> selecting() {
    return Stream.of(SourceConfig.TABLES, CaptureSettings.SCHEMA_ONLY)
        .flatMap(setting -> config.settings().get(setting).stream());
  }

  private Optional<String> off(Setting<Boolean> flag) {
    return unless(config.settings().get(flag), flag.name() + " is false on the source.");
  }

  private static Optional<String> unless(boolean condition, String reason) {
    return condition ? Optional.empty() : Optional.of(reason);
  }
}
