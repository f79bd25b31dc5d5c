package io.pgsluice.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Dsn;
import io.pgsluice.postgres.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/**
 * A connector's configuration, parsed once. A value that is wrong is a problem, and reads as its
 * default.
 */
public final class Settings {
  public static final Setting<Dsn> DSN =
      Setting.secret(
          "dsn",
          null,
          Dsn::parse,
          "The database: a `postgres://user@host:5432/database` URL, a keyword/value string or a"
              + " JDBC URL.");
  public static final Setting<String> PASSWORD =
      Setting.secret("password", "", text -> text, "The password, which wins over one in `dsn`.");
  public static final Setting<Duration> RETRY_TIMEOUT =
      Setting.duration(
          "retry.timeout",
          "1h",
          "How long to keep trying while the database is unreachable or busy, before the task"
              + " fails.");

  public static final Setting<Duration> NETWORK_TIMEOUT =
      Setting.duration(
              "network.timeout",
              Dsn.DEFAULT_TIMEOUT.toSeconds() + "s",
              "How long a connection or a frozen task may be silent before it is given up. It does"
                  + " not limit a statement that the server is working on.")
          .checked(
              timeout -> timeout.toSeconds() >= 1 && timeout.toMinutes() <= 60,
              "Use from 1s to 1h");

  /** What Connect and its distributions read from a connector's configuration. */
  public static final String CONNECT_SETTINGS =
      "name|topics|topics\\.regex|transforms|predicates|(key|value|header)\\.converter(\\..+)?"
          + "|(connector|tasks|transforms|predicates|errors|config|producer|consumer|admin|topic\\.creation"
          + "|exactly\\.once|transaction|offsets|task|confluent|principal|openlineage)\\..+";

  /** What a config provider replaces: its name, a path if there is one, and a key. */
  public static final Pattern REFERENCE =
      Pattern.compile("\\$\\{([\\w.-]++):(?:([^}:]*+):)?([^}]*+)\\}");

  private static final Pattern CONNECT_SETTING = Pattern.compile(CONNECT_SETTINGS);
  private static final String TABLE_PREFIX = "table.";

  /** A setting for the tables that a pattern matches. */
  public record ForTables(String key, TablePattern tables, Setting<?> setting, Object value) {}

  private static final Pattern COLUMN_KEY =
      Pattern.compile("(?s)[^.]+\\.(.+)\\." + NameSyntax.PART);

  /** A setting for the columns that two patterns match. */
  public record ForColumns<T>(String key, TablePattern tables, ColumnPattern columns, T value) {}

  private final Map<String, List<ForColumns<?>>> forColumns = new HashMap<>();
  private final Map<String, String> typed;
  private final Map<String, Object> values = new HashMap<>();
  private final List<ForTables> overrides = new ArrayList<>();

  public Settings(List<Setting<?>> known, Map<String, String> typed, Problems problems) {
    this.typed = new HashMap<>(typed);
    List<String> names =
        known.stream().filter(setting -> setting.scope().ofConnector()).map(Setting::name).toList();
    for (Setting<?> setting : known) {
      read(setting, setting.name(), problems)
          .or(() -> Optional.ofNullable(setting.fallback()).map(setting::read))
          .ifPresent(value -> values.put(setting.name(), value));
    }
    for (String key : new TreeSet<>(typed.keySet())) {
      Optional<Setting<?>> ofColumn =
          known.stream()
              .filter(
                  setting ->
                      setting.scope() == Setting.Scope.COLUMN
                          && (key + ".").startsWith(setting.name() + ".")
                          && !names.contains(key))
              .findAny();
      if (ofColumn.isPresent()) {
        readForColumns(ofColumn.get(), key, names, problems);
      } else if (key.startsWith(TABLE_PREFIX) && key.indexOf('.', TABLE_PREFIX.length()) > 0) {
        readOverride(known, key, problems);
      } else if (!names.contains(key) && !CONNECT_SETTING.matcher(key).matches()) {
        problems.addUnknown(
            key,
            known.stream().anyMatch(setting -> setting.name().equals(key))
                ? "It applies to one table. Write table.<schema>.<table>." + key
                : "This connector has no such setting."
                    + Spelling.suggestion(
                        key,
                        Stream.concat(
                                names.stream(), Stream.of("topics", "topics.regex", "tasks.max"))
                            .toList()));
      }
    }
    overrides.sort(Comparator.comparing(ForTables::tables, TablePattern.NARROWEST_FIRST));
  }

  public static ConfigDef definition(List<Setting<?>> known) {
    ConfigDef definition = new ConfigDef();
    for (Setting<?> setting : known) {
      if (setting.scope().ofConnector()) {
        boolean required = setting.fallback() == null;
        definition.define(
            setting.name(),
            setting.type(),
            required ? ConfigDef.NO_DEFAULT_VALUE : setting.fallback(),
            required ? Importance.HIGH : Importance.MEDIUM,
            setting.documentation());
      }
    }
    return definition;
  }

  @SuppressWarnings("unchecked") // Each value came from its own setting's parser.
  public <T> T get(Setting<T> setting) {
    return (T) requireNonNull(values.get(setting.name()), setting.name());
  }

  @SuppressWarnings("unchecked") // As above.
  public <T> T get(Setting<T> setting, TableName table) {
    return override(setting, table)
        .map(override -> (T) override.value())
        .orElseGet(() -> get(setting));
  }

  /** The value of each override that matches the table, for a setting whose values add up. */
  @SuppressWarnings("unchecked") // As above.
  public <T> List<T> all(Setting<T> setting, TableName table) {
    return matching(setting, table).map(override -> (T) override.value()).toList();
  }

  /** The one that decides the setting for this table. */
  public Optional<ForTables> override(Setting<?> setting, TableName table) {
    return matching(setting, table).findFirst();
  }

  private Stream<ForTables> matching(Setting<?> setting, TableName table) {
    return overrides.stream()
        .filter(override -> override.setting().equals(setting) && override.tables().matches(table));
  }

  /** The name under which the user has set it for this table. */
  public String keyOf(Setting<?> setting, TableName table) {
    return override(setting, table).map(ForTables::key).orElse(setting.name());
  }

  /** The names under which the user has given it any other value than this. */
  public List<String> otherThan(Setting<?> setting, Object value) {
    return Stream.concat(
            Stream.of(setting.name())
                .filter(name -> !connect(name).isEmpty() && !get(setting).equals(value)),
            overrides.stream()
                .filter(
                    override ->
                        override.setting().equals(setting) && !override.value().equals(value))
                .map(ForTables::key))
        .toList();
  }

  /** The names under which it is set to something other than its default. */
  public List<String> changed(Setting<?> setting) {
    return otherThan(setting, setting.read(null));
  }

  /** Whether it has this value for the connector, or for some table. */
  public <T> boolean anywhere(Setting<T> setting, T value) {
    return get(setting).equals(value)
        || overrides.stream()
            .anyMatch(
                override -> override.setting().equals(setting) && override.value().equals(value));
  }

  @SuppressWarnings("unchecked") // Each value came from its own setting's parser.
  public <T> List<ForColumns<T>> forColumns(Setting<Optional<T>> setting) {
    List<?> found = forColumns.getOrDefault(setting.name(), List.of());
    return Collections.unmodifiableList((List<ForColumns<T>>) found);
  }

  public List<ForTables> overrides() {
    return Collections.unmodifiableList(overrides);
  }

  /** One of Connect's own settings; empty when it is not set. */
  public String connect(String name) {
    return Objects.requireNonNullElse(typed.get(name), "").strip();
  }

  public Dsn dsn() {
    // As typed: spaces at either end can be part of a password.
    return get(DSN)
        .withTimeout(get(NETWORK_TIMEOUT))
        .withPassword(requireNonNullElse(typed.get(PASSWORD.name()), ""));
  }

  /** Runs validation's checks on a session, or reports why they could not run. */
  public void checkServer(Problems problems, Consumer<Session> checks) {
    checkServer(problems, UnaryOperator.identity(), checks);
  }

  /** The same, in another database of that server. */
  public void checkServer(
      Problems problems, UnaryOperator<Dsn> elsewhere, Consumer<Session> checks) {
    if (problems.concerns(DSN) || problems.concerns(PASSWORD)) {
      return;
    }
    Session session;
    try {
      session = Session.open(elsewhere.apply(dsn()));
    } catch (SluiceException e) {
      boolean password =
          e.hasState("28P01") || (e.hasState("08004") && e.reason().contains("password"));
      String advice =
          password
              ? " Check the user and the password"
              : " Check the host, the port, the database and the user";
      problems.add(password ? PASSWORD : DSN, e.reason() + (e.hasState("") ? "" : advice));
      return;
    }
    try (session) {
      if (session.majorVersion() < 14) {
        problems.add(
            DSN,
            "The server runs Postgres " + session.majorVersion() + ". Upgrade it to 14 or later");
      } else {
        session.execute("set statement_timeout = '30s'");
        checks.accept(session);
      }
    } catch (SluiceException e) {
      problems.add(DSN, "The server could not be checked: " + e.reason());
    }
  }

  private Optional<Object> read(Setting<?> setting, String key, Problems problems) {
    if (setting.type() == ConfigDef.Type.PASSWORD && REFERENCE.matcher(connect(key)).matches()) {
      problems.add(
          key,
          "The worker could not resolve its reference. Name the provider in the worker's"
              + " config.providers, and give the worker that variable or file");
      return Optional.empty();
    }
    try {
      return Optional.of(setting.read(typed.get(key)));
    } catch (IllegalArgumentException e) {
      problems.add(key, String.valueOf(e.getMessage()));
      return Optional.empty();
    }
  }

  private void readOverride(List<Setting<?>> known, String key, Problems problems) {
    List<Setting<?>> allowed = known.stream().filter(setting -> setting.scope().ofTable()).toList();
    for (Setting<?> setting : allowed) {
      int end = key.length() - setting.name().length() - 1;
      if (end > TABLE_PREFIX.length() && key.endsWith("." + setting.name())) {
        try {
          TablePattern tables = TablePattern.parse(key.substring(TABLE_PREFIX.length(), end));
          read(setting, key, problems)
              .ifPresent(value -> overrides.add(new ForTables(key, tables, setting, value)));
        } catch (IllegalArgumentException e) {
          problems.add(key, String.valueOf(e.getMessage()));
        }
        return;
      }
    }
    problems.addUnknown(
        key,
        "There is no such setting. Write table.<schema>.<table>. and one of "
            + allowed.stream().map(Setting::name).collect(joining(", ")));
  }

  /** Unlike other settings it cannot be blank, since it has no default to fall back on. */
  private void readForColumns(
      Setting<?> setting, String key, List<String> others, Problems problems) {
    Matcher parts = COLUMN_KEY.matcher(key);
    try {
      Setting.require(
          parts.matches(),
          "Write "
              + setting.name()
              + ".<schema>.<table>.<column>."
              + Spelling.suggestion(key, others));
      Object value =
          ((Optional<?>) setting.read(typed.get(key)))
              .orElseThrow(
                  () ->
                      new IllegalArgumentException("It is empty. To write null, put it in quotes"));
      forColumns
          .computeIfAbsent(setting.name(), first -> new ArrayList<>())
          .add(
              new ForColumns<>(
                  key,
                  TablePattern.parse(parts.group(1)),
                  ColumnPattern.parseList(parts.group(2)).get(0),
                  value));
    } catch (IllegalArgumentException e) {
      problems.add(key, String.valueOf(e.getMessage()));
    }
  }
}
