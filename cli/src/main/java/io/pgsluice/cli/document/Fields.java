package io.pgsluice.cli.document;

import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.pipeline.State;
import io.pgsluice.config.Setting;
import io.pgsluice.config.Settings;
import io.pgsluice.config.TablePattern;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.source.config.MaskSettings;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.config.SyncSettings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The fields of each kind of document, and of a stream. */
public final class Fields {
  public static final String API_VERSION = "pgsluice.io/v1";

  /** What a document defines. */
  public enum Kind {
    SOURCE("Source"),
    DESTINATION("Destination"),
    PIPELINE("Pipeline");

    private final String typed;

    Kind(String typed) {
      this.typed = typed;
    }

    public String typed() {
      return typed;
    }

    public List<Field> fields() {
      List<Field> spec =
          switch (this) {
            case SOURCE -> database(Side.SOURCE);
            case DESTINATION -> database(Side.SINK);
            case PIPELINE -> OF_PIPELINE;
          };
      return Stream.concat(Stream.of(VERSION, KIND, NAME), spec.stream()).toList();
    }
  }

  /** How streams are read unless they say otherwise. */
  enum Mode {
    CONTINUOUS,
    SCHEDULED
  }

  public static final Setting<String> NAMES =
      Setting.text("name", "", text -> text, "At most 50 of a-z, 0-9 and hyphens.")
          .checked(
              text -> text.matches("|[a-z0-9]([a-z0-9-]{0,48}[a-z0-9])?"),
              "Use at most 50 of a-z and 0-9, with hyphens between them");
  static final Setting<Optional<Mode>> MODES =
      Setting.choice(
              "mode",
              Mode.CONTINUOUS,
              "`continuous` follows the log. `scheduled` syncs each stream: by its `cursor` if it"
                  + " has one, and else in full. Defaults to `scheduled` if there is a `schedule`.")
          .optional();
  static final Setting<State> STATES =
      Setting.choice(
          "state",
          State.RUNNING,
          "The state of both connectors. A source that is not `running` holds WAL.");
  static final Setting<Guarantee> GUARANTEES =
      Setting.choice(
          "require",
          Guarantee.EFFECTIVELY_ONCE,
          "`plan` and `apply` fail on a stream whose guarantee is below this.");

  static final Field VERSION =
      Field.own(
              "apiVersion",
              Setting.text("apiVersion", API_VERSION, text -> text, "`" + API_VERSION + "`.")
                  .checked(API_VERSION::equalsIgnoreCase, "Write " + API_VERSION))
          .needed();
  static final Field KIND = Field.own("kind", "`Source`, `Destination` or `Pipeline`.").needed();
  static final Field NAME = Field.own("metadata.name", NAMES).needed();

  static final Field MODE = Field.own("spec.mode", MODES);
  static final Field STATE = Field.own("spec.state", STATES);
  static final Field EVERY = Field.source("spec.schedule.every", SyncSettings.EVERY);
  static final Field CRON = Field.source("spec.schedule.cron", SyncSettings.CRON);
  static final Field SOURCE_REF = Field.own("spec.source.ref", "The name of a `Source`.").needed();
  static final Field STREAMS =
      Field.own(
              "spec.source.streams",
              "The tables to replicate, each a name, a wildcard or a stream's fields. Defaults to"
                  + " `public.*`, and for a mirror to `*.*`.")
          .as(Field.Form.STREAMS);

  static final Field DESTINATION_REF =
      Field.own("spec.destination.ref", "The name of a `Destination`.").needed();

  static final Field REQUIRE = Field.own("spec.delivery.require", GUARANTEES);

  static final Field STREAM_NAME =
      Field.own(
              "name",
              Setting.text(
                  "name",
                  "",
                  text -> text.isEmpty() ? text : TablePattern.parse(text),
                  "A table's name, or a wildcard."))
          .needed();

  static final Field STREAM_CURSOR = Field.source("cursor", SyncSettings.CURSOR);
  static final Field STREAM_REQUIRE = Field.own("require", GUARANTEES);

  private static final List<Field> OF_PIPELINE =
      List.of(
          MODE,
          STATE,
          EVERY,
          CRON,
          Field.source("spec.schedule.jitter", SyncSettings.JITTER),
          Field.source("spec.schedule.at", SyncSettings.AT),
          SOURCE_REF,
          STREAMS,
          Field.source("spec.source.exclude", SourceConfig.TABLES_EXCLUDE).as(Field.Form.NAMES),
          Field.source("spec.source.readGeneration", SourceConfig.READ_GENERATION),
          Field.source("spec.source.recordFormat", SourceConfig.RECORD_FORMAT),
          Field.source("spec.source.maskKey", MaskSettings.KEY),
          Field.settings("spec.source.config", Side.SOURCE),
          DESTINATION_REF,
          Field.sink("spec.destination.layout", SinkConfig.LAYOUT),
          Field.sink("spec.destination.namespace", SinkConfig.TARGET_SCHEMA),
          Field.sink("spec.destination.write", SinkConfig.WRITE_MODE),
          Field.sink("spec.destination.deletes", SinkConfig.DELETES),
          Field.sink("spec.destination.naming", SinkConfig.NAMING),
          Field.sink("spec.destination.typeChanges", SinkConfig.TYPE_CHANGES),
          Field.settings("spec.destination.config", Side.SINK),
          Field.sink("spec.schemaPolicy", SinkConfig.SCHEMA_POLICY),
          REQUIRE,
          Field.sink("spec.delivery.commit.interval", SinkConfig.COMMIT_INTERVAL),
          Field.sink("spec.delivery.commit.maxBytes", SinkConfig.COMMIT_MAX_BYTES),
          Field.sink("spec.delivery.commit.scope", SinkConfig.COMMIT_SCOPE));

  public static final List<Field> OF_STREAM =
      List.of(
          STREAM_NAME,
          Field.source("sync", SyncSettings.SYNC),
          STREAM_CURSOR,
          Field.source("lookback", SyncSettings.LOOKBACK),
          Field.source("key", SyncSettings.KEY).as(Field.Form.NAMES),
          Field.source("filter", SyncSettings.FILTER),
          Field.source("excludeColumns", SyncSettings.COLUMNS_EXCLUDE).as(Field.Form.NAMES),
          Field.source("schedule.every", SyncSettings.EVERY),
          Field.source("schedule.cron", SyncSettings.CRON),
          Field.source("schedule.jitter", SyncSettings.JITTER),
          Field.source("schedule.at", SyncSettings.AT),
          Field.source("masks", MaskSettings.MASK).as(Field.Form.MASKS),
          Field.source("readFirst", SyncSettings.READ_FIRST),
          Field.source("readGeneration", SourceConfig.READ_GENERATION),
          Field.source("paused", SyncSettings.PAUSED),
          Field.sink("namespace", SinkConfig.TARGET_SCHEMA),
          Field.sink("table", SinkConfig.TARGET_TABLE),
          Field.sink("write", SinkConfig.WRITE_MODE),
          Field.sink("deletes", SinkConfig.DELETES),
          Field.sink("schemaPolicy", SinkConfig.SCHEMA_POLICY),
          Field.sink("typeChanges", SinkConfig.TYPE_CHANGES),
          STREAM_REQUIRE);

  private Fields() {}

  private static List<Field> database(Side side) {
    return List.of(
        new Field("spec.dsn", Field.Form.TEXT, side, Settings.DSN, true),
        new Field("spec.password", Field.Form.TEXT, side, Settings.PASSWORD, false),
        Field.settings("spec.config", side));
  }
}
