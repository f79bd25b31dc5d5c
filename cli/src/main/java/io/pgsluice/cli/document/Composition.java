package io.pgsluice.cli.document;

import static java.util.Objects.requireNonNull;

import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.config.TablePattern;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.config.SyncSettings;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Turns a pipeline's document, and the two that it refers to, into the connectors' settings. */
final class Composition {
  private final Filled document;
  private final Mistakes mistakes;
  private final Map<Side, ConnectorSettings> sides = new EnumMap<>(Side.class);
  private final List<Declared.Requirement> requirements = new ArrayList<>();

  Composition(Filled document, Mistakes mistakes) {
    this.document = document;
    this.mistakes = mistakes;
  }

  Declared of(Optional<Filled> source, Optional<Filled> destination) {
    String name = document.text(Fields.NAME).isEmpty() ? "unnamed" : document.text(Fields.NAME);
    List<Filled> documents =
        Stream.of(source, destination, Optional.of(document)).flatMap(Optional::stream).toList();
    // Once to see which examples these settings call for, and then on top of those.
    gather(documents, List.of(), new Mistakes());
    gather(documents, examples(), mistakes);
    ConnectorSettings reading = side(Side.SOURCE);
    boolean scheduled =
        Fields.MODES
            .read(document.text(Fields.MODE))
            .map(mode -> mode == Fields.Mode.SCHEDULED)
            .orElse(!(document.text(Fields.EVERY) + document.text(Fields.CRON)).isEmpty());
    if (scheduled) {
      reading.byDefault(SyncSettings.SYNC.name(), SyncSettings.Mode.FULL_REFRESH.typed());
    }
    streams();
    reading.byDefault(SourceConfig.TOPIC_PREFIX.name(), name);
    if (side(Side.SINK).given("topics")) {
      side(Side.SINK).config().remove("topics.regex");
    } else {
      side(Side.SINK)
          .byDefault(
              "topics.regex",
              Pipeline.topicsOf(
                  reading
                      .config()
                      .getOrDefault(
                          SourceConfig.TOPIC_PREFIX.name(), Side.SOURCE.connectorOf(name))));
    }
    sides.forEach(
        (side, settings) -> {
          settings.config().put("name", side.connectorOf(name));
          settings.check(document.place());
        });
    return new Declared(
        new Pipeline(name, reading.config(), side(Side.SINK).config()),
        Fields.STATES.read(document.text(Fields.STATE)),
        Fields.GUARANTEES.read(document.text(Fields.REQUIRE)),
        requirements);
  }

  private void gather(List<Filled> documents, List<String> examples, Mistakes found) {
    for (Side side : Side.values()) {
      sides.put(side, new ConnectorSettings(side, examples, found));
      documents.forEach(filled -> side(side).take(filled, ""));
    }
  }

  private List<String> examples() {
    boolean mirrors =
        "mirror".equalsIgnoreCase(side(Side.SINK).config().get(SinkConfig.LAYOUT.name()));
    boolean packs =
        "packed"
            .equalsIgnoreCase(side(Side.SOURCE).config().get(SourceConfig.RECORD_FORMAT.name()));
    return Stream.of(mirrors ? "mirror" : "warehouse", packs ? "packed" : "")
        .filter(example -> !example.isEmpty())
        .toList();
  }

  private void streams() {
    Set<String> names = new LinkedHashSet<>();
    for (Value item :
        document
            .value(Fields.STREAMS)
            .map(list -> ((Value.Items) list).items())
            .orElse(List.of())) {
      Filled stream =
          new Filled(
              Fields.OF_STREAM,
              item instanceof Value.Entries fields
                  ? fields
                  : new Value.Entries(
                      item.place(),
                      List.of(new Value.Entry(item.place(), Fields.STREAM_NAME.path(), item))),
              mistakes);
      if (stream.text(Fields.STREAM_NAME).isEmpty()) {
        continue;
      }
      TablePattern tables = TablePattern.parse(stream.text(Fields.STREAM_NAME));
      names.add(tables.qualified());
      String prefix = "table." + tables.qualified() + ".";
      sides.values().forEach(settings -> settings.take(stream, prefix));
      if (!stream.text(Fields.STREAM_CURSOR).isEmpty()) {
        side(Side.SOURCE)
            .byDefault(prefix + SyncSettings.SYNC.name(), SyncSettings.Mode.INCREMENTAL.typed());
      }
      if (!stream.text(Fields.STREAM_REQUIRE).isEmpty()) {
        requirements.add(
            new Declared.Requirement(
                tables, Fields.GUARANTEES.read(stream.text(Fields.STREAM_REQUIRE))));
      }
    }
    if (!names.isEmpty()) {
      side(Side.SOURCE)
          .put(SourceConfig.TABLES.name(), String.join(", ", names), document, Fields.STREAMS);
    }
  }

  private ConnectorSettings side(Side side) {
    return requireNonNull(sides.get(side));
  }
}
