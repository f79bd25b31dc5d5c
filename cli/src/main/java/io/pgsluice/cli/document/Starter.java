package io.pgsluice.cli.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.cli.pipeline.Pipeline;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.model.Digest;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Dsn;
import io.pgsluice.sink.config.MirrorSettings;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.source.config.SyncSettings;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A pipeline file to start from.
 *
 * @param provider what goes before a password's name in its reference, such as {@code env}
 */
public record Starter(String name, Dsn source, Dsn target, boolean mirror, String provider) {
  private static final String EVERY = "1h";

  /** One that no other database gets. */
  public static String nameFor(String database) {
    if (database.matches("[a-z0-9]([a-z0-9_]{0,38}[a-z0-9])?")) {
      return database.replace('_', '-');
    }
    String plain = database.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    return (plain.substring(0, Math.min(40, plain.length())) + "-" + Digest.of(database, 6))
        .replaceFirst("^-+", "");
  }

  /** One that names no databases, for those of the command line. */
  public static Pipeline byDefault(SinkConfig.Layout layout) {
    Dsn none = Dsn.parse("host=unknown");
    String text =
        new Starter("new-pipeline", none, none, layout == SinkConfig.Layout.MIRROR, "env")
            .text(new Survey("", true, List.of()));
    return new Documents()
        .add("the default pipeline", new ByteArrayInputStream(text.getBytes(UTF_8)))
        .pipelines()
        .get(0)
        .pipeline();
  }

  /** The references that the worker has to resolve. */
  public List<String> references() {
    return Stream.of(password(source, Side.SOURCE), password(target, Side.SINK))
        .flatMap(Optional::stream)
        .toList();
  }

  public String text(Survey survey) {
    Map<String, Object> reading = Rendering.mapping("ref", name);
    Map<String, Object> writing =
        Rendering.mapping("ref", name, "layout", mirror ? "mirror" : "warehouse");
    Map<String, Object> spec =
        Rendering.mapping("mode", mirror || survey.logical() ? "continuous" : "scheduled");
    if (mirror) {
      writing.put("config", Map.of(MirrorSettings.CREATE.name(), true));
    } else {
      if (!survey.logical()) {
        spec.put("schedule", Map.of("every", EVERY));
      }
      reading.put("streams", streams(survey));
    }
    spec.putAll(Rendering.mapping("source", reading, "destination", writing));
    return Rendering.yaml(
        List.of(
            document(Fields.Kind.SOURCE, database(source, Side.SOURCE)),
            document(Fields.Kind.DESTINATION, database(target, Side.SINK)),
            document(Fields.Kind.PIPELINE, spec)));
  }

  /** A table that has no changes to send is refreshed, which takes no change to it. */
  private static List<Object> streams(Survey survey) {
    List<Survey.Table> tables = survey.tables().stream().filter(table -> !table.view()).toList();
    List<Object> streams =
        new ArrayList<>(
            tables.stream()
                .map(table -> new TableName(table.schema(), "t").toString().replaceFirst("t$", "*"))
                .distinct()
                .toList());
    tables.stream()
        .filter(table -> survey.logical() && !table.modes().contains(SyncSettings.Mode.CDC.typed()))
        .forEach(
            table ->
                streams.add(
                    Rendering.mapping(
                        "name",
                        table.name(),
                        "sync",
                        SyncSettings.Mode.FULL_REFRESH.typed(),
                        "schedule",
                        Rendering.mapping("every", EVERY))));
    return streams.isEmpty() ? List.of("public.*") : streams;
  }

  private Map<String, Object> document(Fields.Kind kind, Map<String, Object> spec) {
    return Rendering.mapping(
        "apiVersion",
        Fields.API_VERSION,
        "kind",
        kind.typed(),
        "metadata",
        Rendering.mapping("name", name),
        "spec",
        spec);
  }

  private Map<String, Object> database(Dsn dsn, Side side) {
    Map<String, Object> spec = Rendering.mapping("dsn", dsn.withoutSecrets());
    password(dsn, side).ifPresent(reference -> spec.put("password", reference));
    return spec;
  }

  private Optional<String> password(Dsn dsn, Side side) {
    return dsn.secrets().isEmpty()
        ? Optional.empty()
        : Optional.of(
            "${" + provider + ":" + side.database().toUpperCase(Locale.ROOT) + "_PASSWORD}");
  }
}
