package io.pgsluice.cli.status;

import io.pgsluice.catalog.Description;
import io.pgsluice.cli.connect.ConnectorStatus;
import io.pgsluice.cli.pipeline.Copy;
import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.cli.pipeline.Deployment;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.pipeline.State;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.control.Notice;
import io.pgsluice.failure.Names;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Lsn;
import io.pgsluice.sink.ledger.TableStates;
import io.pgsluice.sink.schema.Item;
import io.pgsluice.source.config.SourceConfig;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Asks Connect and both databases at once. One that does not answer leaves the others' answers. */
final class Inquiry {
  private record Position(Lsn end, Lsn kept, boolean lost) {}

  private record Recorded(
      Map<String, Copy.Table> tables,
      List<Copy.Hold> holds,
      List<Copy.Item> waiting,
      Lsn applied,
      boolean sealed) {}

  private static final Recorded NOTHING =
      new Recorded(Map.of(), List.of(), List.of(), Lsn.ZERO, false);

  private final Deployment deployment;
  private final Databases databases;
  private final SourceConfig config;
  private final Set<String> unknown = new ConcurrentSkipListSet<>();

  Inquiry(Deployment deployment, Databases databases) {
    this.deployment = deployment;
    this.databases = databases;
    this.config = databases.pipeline().sourceConfig();
  }

  Status status() {
    CompletableFuture<Optional<Position>> source = ask(this::position, Optional.empty());
    CompletableFuture<Recorded> target = ask(this::recorded, NOTHING);
    List<ConnectorStatus> connectors =
        Stream.of(Side.values()).flatMap(side -> deployment.status(side).stream()).toList();
    Optional<Position> position = source.join();
    Recorded recorded = target.join();
    List<String> errors =
        Stream.concat(
                failures(connectors, position, recorded.sealed()),
                recorded.sealed() ? Stream.empty() : reasons(recorded))
            .toList();
    List<Copy.Table> tables =
        recorded.tables().values().stream()
            .filter(
                table ->
                    !recorded.sealed()
                        && !table.name().isEmpty()
                        && !table.name().equals(Description.TABLE.toString()))
            .toList();
    boolean reading =
        (recorded.applied().equals(Lsn.ZERO) && tables.isEmpty())
            || tables.stream().anyMatch(table -> !table.flows() && !table.resting());
    List<Copy.Item> stuck =
        recorded.waiting().stream()
            .filter(
                item -> item.reason() != null && !(reading && item.reason().startsWith(Item.WAITS)))
            .toList();
    String state = state(connectors, recorded, !errors.isEmpty() || !stuck.isEmpty(), reading);
    return new Status(
        deployment.name(),
        databases.pipeline().version(),
        state,
        connectors,
        position
            .filter(slot -> !slot.lost())
            .map(
                slot ->
                    new Status.Log(
                        config.slot(),
                        Math.max(0, slot.end().value() - slot.kept().value()),
                        recorded.applied().equals(Lsn.ZERO)
                            ? null
                            : Math.max(0, slot.end().value() - recorded.applied().value())))
            .orElse(null),
        tables,
        recorded.holds(),
        stuck,
        errors,
        List.copyOf(unknown));
  }

  private String state(
      List<ConnectorStatus> connectors, Recorded recorded, boolean troubled, boolean reading) {
    State asked =
        connectors.stream().map(State::of).max(Comparator.naturalOrder()).orElse(State.RUNNING);
    if (recorded.sealed()) {
      return troubled ? "needs attention" : "cut over";
    }
    if (asked != State.RUNNING) {
      return Words.of(asked);
    }
    if (troubled
        || !recorded.holds().isEmpty()
        || connectors.stream().anyMatch(connector -> !connector.is("running"))) {
      return "needs attention";
    }
    if (!unknown.isEmpty()) {
      return "unknown";
    }
    return reading || !recorded.waiting().isEmpty() ? "reading" : "healthy";
  }

  private Stream<String> failures(
      List<ConnectorStatus> connectors, Optional<Position> slot, boolean sealed) {
    if (sealed) {
      return slot.isPresent() || connectors.stream().anyMatch(connector -> !connector.is("stopped"))
          ? Stream.of(
              "It is cut over, but still runs or holds WAL. Run: pgsluice delete "
                  + deployment.name())
          : Stream.empty();
    }
    return Stream.concat(
        connectors.stream()
            .flatMap(
                connector ->
                    connector
                        .failure()
                        .map(
                            cause ->
                                connector.name()
                                    + " has failed: "
                                    + cause
                                    + "\n"
                                    + wayOn(connector, cause))
                        .stream()),
        slot
            .filter(Position::lost)
            .map(
                lost ->
                    "Slot "
                        + config.slot()
                        + " has lost its WAL. Run: pgsluice reset "
                        + deployment.name())
            .stream());
  }

  /** Each once, with the tables that have it. */
  private static Stream<String> reasons(Recorded recorded) {
    Map<String, List<String>> byReason = new LinkedHashMap<>();
    recorded.tables().values().stream()
        .filter(table -> table.reason() != null && !table.resting())
        .forEach(
            table ->
                byReason
                    .computeIfAbsent(table.reason(), reason -> new ArrayList<>())
                    .add(table.name()));
    byReason.keySet().removeAll(List.of(Notice.QUEUED, Notice.QUEUED_AGAIN));
    return byReason.entrySet().stream()
        .map(
            entry ->
                subject(entry.getValue())
                    + entry
                        .getKey()
                        .replace(
                            TableStates.SEE_HOLDS, "To end its holds, see: pgsluice holds --help"));
  }

  private String wayOn(ConnectorStatus connector, String cause) {
    boolean startsOver =
        connector.name().equals(Side.SOURCE.connectorOf(deployment.name()))
            && cause.contains(SluiceException.RESET_SOURCE);
    return (startsOver ? "This does that: pgsluice reset " : "Mend that, and run: pgsluice resume ")
        + deployment.name();
  }

  private static String subject(List<String> tables) {
    return tables.contains("") ? "" : Names.listed(tables) + ": ";
  }

  private Optional<Position> position() {
    return !config.followsLog()
        ? Optional.empty()
        : databases
            .source()
            .first(
                """
                select case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else pg_current_wal_lsn() end::text,
                  coalesce(restart_lsn, '0/0')::text, wal_status = 'lost'
                from pg_replication_slots where slot_name = ?\
                """,
                row ->
                    new Position(
                        Lsn.parse(row.getString(1)),
                        Lsn.parse(row.getString(2)),
                        row.getBoolean(3)),
                config.slot());
  }

  private Recorded recorded() {
    Copy copy = databases.copy();
    return new Recorded(
        copy.tables(),
        copy.holds(),
        databases.pipeline().sinkConfig().mirrors() ? copy.objects("waiting") : List.of(),
        copy.applied().lsn(),
        copy.sealed());
  }

  private <T> CompletableFuture<T> ask(Supplier<T> question, T otherwise) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return question.get();
          } catch (Refusal | SluiceException e) {
            unknown.add(String.valueOf(e.getMessage()));
            return otherwise;
          }
        },
        job -> new Thread(job).start());
  }
}
