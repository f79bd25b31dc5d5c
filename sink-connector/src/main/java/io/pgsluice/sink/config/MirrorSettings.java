package io.pgsluice.sink.config;

import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.config.Problems;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The settings of the mirror layout. */
public record MirrorSettings(Settings settings) {
  public static final String COMMENT = "comment";
  public static final String SECURITY_LABEL = "security_label";

  /** These have settings of their own. */
  private static final Set<ObjectKind> APART =
      Set.of(ObjectKind.PASSWORD, ObjectKind.POWERS, ObjectKind.REFRESH, ObjectKind.OTHER);

  private static final List<String> KINDS =
      Stream.concat(
              Arrays.stream(ObjectKind.values())
                  .filter(kind -> !APART.contains(kind))
                  .map(ObjectKind::typed),
              Stream.of(COMMENT, SECURITY_LABEL))
          .toList();

  public static final Setting<Set<String>> OBJECTS =
      Setting.text(
          "objects",
          "",
          MirrorSettings::kinds,
          "For a mirror: the kinds of object to make. Defaults to all of `"
              + String.join("`, `", KINDS)
              + "`.");
  public static final Setting<Set<String>> OBJECTS_EXCLUDE =
      Setting.text(
          "objects.exclude",
          "",
          MirrorSettings::kinds,
          "For a mirror: kinds of object to leave out.");
  public static final Setting<Boolean> OWNERS =
      Setting.flag(
          "owners",
          true,
          "For a mirror: with `false` the sink's role owns every object, and their code runs with"
              + " its rights.");
  public static final Setting<Boolean> PRIVILEGES =
      Setting.flag(
          "privileges",
          true,
          "For a mirror: with `false` no grant or default privilege is copied.");
  public static final Setting<Boolean> REFRESH =
      Setting.flag(
          "views.refresh",
          true,
          "For a mirror: fills materialized views once the rows are there, and whenever the source"
              + " refreshes them.");
  public static final Setting<Boolean> PRIVILEGED =
      Setting.flag(
          "roles.privileged",
          false,
          "For a mirror: copies SUPERUSER, REPLICATION, BYPASSRLS and the memberships that amount"
              + " to them, and alters the target's superusers.");
  public static final Setting<Map<String, String>> TABLESPACES =
      Setting.text(
          "tablespaces.map",
          "",
          text -> pairs(text, "fast=/mnt/fast, slow=/mnt/slow"),
          "For a mirror: each tablespace's directory on the target, as in `fast=/mnt/fast,"
              + " slow=/mnt/slow`. Defaults to the source's.");
  public static final Setting<Boolean> DROP_GLOBALS =
      Setting.flag(
          "globals.drop",
          false,
          "For a mirror: drops the databases and tablespaces that the source drops.");
  public static final Setting<Boolean> CREATE =
      Setting.flag(
          "target.create",
          false,
          "For a mirror: creates the database of `dsn` if it is missing, by way of the database"
              + " `postgres`.");
  public static final Setting<Boolean> CLEAN =
      Setting.flag(
          "target.clean",
          false,
          "For a mirror: replaces a table that has rows already, and an object that differs from"
              + " the source's.");
  public static final Setting<Boolean> APPLY =
      Setting.flag(
          "ddl.apply",
          true,
          "For a mirror: with `false` the DDL is only listed, in `pgsluice._sluice_ddl`, and the"
              + " rows wait.");
  public static final Setting<Integer> BUILD_CONNECTIONS =
      Setting.integer(
          "build.connections",
          4,
          1,
          64,
          "For a mirror: how many indexes and constraints are built at once.");
  public static final Setting<Map<String, String>> BUILD_SETTINGS =
      Setting.text(
          "build.settings",
          "",
          text -> pairs(text, "maintenance_work_mem=1GB, work_mem=64MB"),
          "For a mirror: Postgres' settings for those builds, as in `maintenance_work_mem=1GB`.");

  static final List<Setting<?>> ALL =
      List.of(
          OBJECTS,
          OBJECTS_EXCLUDE,
          OWNERS,
          PRIVILEGES,
          REFRESH,
          PRIVILEGED,
          TABLESPACES,
          DROP_GLOBALS,
          CREATE,
          CLEAN,
          APPLY,
          BUILD_CONNECTIONS,
          BUILD_SETTINGS);

  /** Takes a kind as the settings spell it. */
  public boolean makes(String kind) {
    return (settings.get(OBJECTS).isEmpty() || settings.get(OBJECTS).contains(kind))
        && !settings.get(OBJECTS_EXCLUDE).contains(kind);
  }

  /** The setting that leaves a kind out, if one does. */
  public Optional<String> against(ObjectKind kind) {
    boolean listed =
        makes(
            APART.contains(kind)
                ? (kind == ObjectKind.REFRESH ? ObjectKind.MATERIALIZED_VIEW : ObjectKind.ROLE)
                    .typed()
                : kind.typed());
    Setting<Boolean> flag =
        switch (kind) {
          case REFRESH -> REFRESH;
          case POWERS -> PRIVILEGED;
          case DEFAULT_PRIVILEGES -> PRIVILEGES;
          default -> null;
        };
    return !listed
        ? Optional.of("objects or objects.exclude leaves its kind out.")
        : flag == null || settings.get(flag)
            ? Optional.empty()
            : Optional.of(flag.name() + " is false on the sink.");
  }

  /** A text that changes when every object needs another look. */
  public String terms() {
    return Stream.of(OBJECTS, OBJECTS_EXCLUDE, OWNERS, PRIVILEGES, REFRESH, PRIVILEGED, APPLY)
        .map(settings::get)
        .toList()
        .toString();
  }

  void check(boolean mirrors, Problems problems) {
    if (!mirrors) {
      ALL.stream()
          .flatMap(setting -> settings.changed(setting).stream())
          .forEach(
              name ->
                  problems.add(
                      name, "It applies with target.layout=mirror. Set that, or remove it"));
      return;
    }
    Stream.of(
            settings.otherThan(SinkConfig.NAMING, SinkConfig.Naming.SOURCE).stream(),
            settings.otherThan(SinkConfig.DELETES, SinkConfig.Deletes.HARD).stream(),
            SinkConfig.OF_WAREHOUSE.stream().flatMap(setting -> settings.changed(setting).stream()))
        .flatMap(names -> names)
        .forEach(
            name ->
                problems.add(
                    name,
                    "A mirror has the source's own names, tables and rows. Remove it, or use"
                        + " target.layout=warehouse"));
  }

  private static Set<String> kinds(String text) {
    Set<String> kinds = new TreeSet<>();
    for (String item : items(text)) {
      String typed = item.toLowerCase(Locale.ROOT).replaceAll("[ -]+", "_");
      kinds.add(
          KINDS.stream()
              .filter(
                  kind ->
                      List.of(kind, kind + "s", kind + "es", kind.replaceAll("y$", "ies"))
                          .contains(typed))
              .findAny()
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "There is no kind "
                              + item
                              + ". Use some of "
                              + String.join(", ", KINDS))));
    }
    return kinds;
  }

  private static Map<String, String> pairs(String text, String example) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String item : items(text)) {
      String[] pair = item.split("\\s*=\\s*", 2);
      Setting.require(
          pair.length == 2 && !pair[0].isEmpty() && !pair[1].isEmpty() && item.indexOf(0) < 0,
          "Write it as " + example);
      Setting.require(
          pairs.put(pair[0], pair[1].replaceAll("^(['\"])(.*)\\1$", "$2")) == null,
          "It has " + pair[0] + " twice. Keep one");
    }
    return pairs;
  }

  private static List<String> items(String text) {
    return Arrays.stream(text.split("[,;\\r\\n]"))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }
}
