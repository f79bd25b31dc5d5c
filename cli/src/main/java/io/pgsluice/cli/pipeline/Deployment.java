package io.pgsluice.cli.pipeline;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.connect.ConnectorStatus;
import io.pgsluice.cli.connect.Validation;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.config.Problems;
import io.pgsluice.config.Spelling;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.emit.StoredOffsets;
import io.pgsluice.source.order.ResumePoint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A pipeline's connectors on a Connect cluster. */
public record Deployment(ConnectClient connect, String name) {
  private static final Patience STATE_CHANGE = new Patience(Duration.ofMinutes(2));

  /** The names of the cluster's pipelines. */
  public static List<String> all(ConnectClient connect) {
    return pipelines(connect).map(Pipeline::name).toList();
  }

  private static Stream<Pipeline> pipelines(ConnectClient connect) {
    String suffix = Side.SOURCE.connectorOf("");
    return connect.connectors().stream()
        .filter(connector -> connector.endsWith(suffix))
        .map(connector -> connector.substring(0, connector.length() - suffix.length()))
        .flatMap(name -> new Deployment(connect, name).find().stream());
  }

  public Optional<Map<String, String>> config(Side side) {
    return connect.config(side.connectorOf(name));
  }

  public Optional<ConnectorStatus> status(Side side) {
    return connect.status(side.connectorOf(name));
  }

  /** Empty unless it has both connectors, and they are ours. */
  public Optional<Pipeline> find() {
    return config(Side.SOURCE)
        .filter(Side.SOURCE::runs)
        .flatMap(
            source ->
                config(Side.SINK)
                    .filter(Side.SINK::runs)
                    .map(sink -> new Pipeline(name, source, sink)));
  }

  public Pipeline pipeline() {
    return find()
        .map(Pipeline::readable)
        .orElseThrow(
            () ->
                Refusal.badInput(
                    connect.uri()
                        + " has no pipeline "
                        + name
                        + ", which takes the connectors "
                        + Side.SOURCE.connectorOf(name)
                        + " and "
                        + Side.SINK.connectorOf(name)
                        + ". Apply its file first."
                        + Spelling.suggestion(name, all(connect))));
  }

  /** What the source would start from, if anything. */
  Optional<ResumePoint> resumePoint() {
    return config(Side.SOURCE)
        .map(deployed -> new SourceConfig(deployed, new Problems()).prefix())
        .flatMap(
            prefix -> {
              StoredOffsets stored = storedOffsets();
              return stored
                  .of(prefix)
                  .map(ResumePoint::fromOffset)
                  .or(() -> stored.inheritedBy(prefix));
            });
  }

  StoredOffsets storedOffsets() {
    List<Map<String, Map<String, ?>>> entries =
        new ObjectMapper()
            .convertValue(connect.offsets(Side.SOURCE.connectorOf(name)), new TypeReference<>() {});
    return new StoredOffsets(
        partition ->
            entries.stream()
                .filter(entry -> partition.equals(entry.get("partition")))
                .findAny()
                .map(entry -> entry.get("offset")));
  }

  /** The cluster's other pipelines. */
  public Stream<Pipeline> others() {
    return pipelines(connect).filter(other -> !other.name().equals(name));
  }

  /** Returns once the connectors are in that state, or have failed on the way to running. */
  public void move(State state, Side... sides) {
    for (Side side : sides) {
      String connector = side.connectorOf(name);
      Consumer<String> call =
          switch (state) {
            case RUNNING -> connect::resume;
            case PAUSED -> connect::pause;
            case STOPPED -> connect::stop;
          };
      call.accept(connector);
    }
    STATE_CHANGE.until(
        () ->
            Stream.of(sides)
                .filter(
                    side ->
                        status(side)
                            .filter(
                                status ->
                                    status.is(Words.of(state))
                                        || (state != State.STOPPED && status.failure().isPresent())
                                        || (state == State.PAUSED
                                            && State.of(status) == state
                                            && status.tasks().isEmpty()))
                            .isEmpty())
                .findAny()
                .map(
                    side ->
                        side.connectorOf(name)
                            + " is not "
                            + Words.of(state)
                            + " yet. See the worker's log"));
  }

  public void restartFailed() {
    for (Side side : Side.values()) {
      if (status(side).flatMap(ConnectorStatus::failure).isPresent()) {
        connect.restartFailed(side.connectorOf(name));
      }
    }
  }

  /** Gives the source new {@link Requests}, or another setting of some tables. */
  public void ask(Map<String, String> source) {
    Map<String, String> config = new TreeMap<>(source);
    Map<String, String> live = pipeline().source();
    List<String> problems =
        validate(
                config,
                key -> config.containsKey(key) && Objects.equals(config.get(key), live.get(key)))
            .messages();
    if (!problems.isEmpty()) {
      throw Refusal.found(
          "The source refuses to be changed as it stands:\n" + String.join("\n", problems));
    }
    connect.update(Side.SOURCE.connectorOf(name), config);
  }

  /**
   * First takes out of the source's settings those old requests whose tables are gone, or are read
   * otherwise by now.
   */
  public Validation validate(Map<String, String> source, Predicate<String> old) {
    Validation first = connect.validate(source);
    List<String> stale =
        first.problems().keySet().stream().filter(Requests::isOne).filter(old).toList();
    stale.forEach(source::remove);
    return stale.isEmpty() ? first : connect.validate(source);
  }

  /** Throws if waiting for the target is of no use. */
  public void requireRunning() {
    for (Side side : Side.values()) {
      status(side)
          .ifPresent(
              status -> {
                status
                    .failure()
                    .ifPresent(
                        cause -> {
                          throw Refusal.found(status.name() + " has failed: " + cause);
                        });
                if (State.of(status) != State.RUNNING) {
                  throw Refusal.found(
                      status.name()
                          + " is "
                          + status.connector().state()
                          + ". Run: pgsluice resume "
                          + name);
                }
              });
    }
  }
}
