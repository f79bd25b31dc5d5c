package io.pgsluice.cli.status;

import static java.util.stream.Collectors.joining;

import io.pgsluice.catalog.Description;
import io.pgsluice.cli.connect.ConnectorStatus;
import io.pgsluice.cli.pipeline.Copy;
import io.pgsluice.cli.pipeline.Databases;
import io.pgsluice.cli.pipeline.Deployment;
import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.pipeline.State;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Lsn;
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
  private static final int MOST_NAMED = 3;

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
    List<String> errors = new ArrayList<>();
    if (recorded.sealed()
        && (position.isPresent()
            || connectors.stream().anyMatch(connector -> !connector.is("stopped")))) {
      errors.add(
          "It is cut over, but still runs or holds WAL. Run: pgsluice delete " + deployment.name());
    } else {
      connectors.forEach(
          connector ->
              connector
                  .failure()
                  .ifPresent(
                      cause ->
                          errors.add(
                              connector.name()
                                  + " has failed: "
                                  + cause
                                  + "\n"
                                  + wayOn(connector, cause))));
    }
    position
        .filter(Position::lost)
        .ifPresent(
            slot ->
                errors.add(
                    "Slot "
                        + config.slot()
                        + " has lost its WAL. Run: pgsluice reset "
                        + deployment.name()));
    Map<String, List<String>> byReason = new LinkedHashMap<>();
    recorded.tables().values().stream()
        .filter(table -> table.reason() != null && !table.resting() && !recorded.sealed())
        .forEach(
            table ->
                byReason
                    .computeIfAbsent(table.reason(), reason -> new ArrayList<>())
                    .add(table.name()));
    // A table that is only queued for a lane needs nobody.
    boolean queued =
        byReason.keySet().removeIf(reason -> reason.matches("It is queued to be read( again)?\\."));
    byReason.forEach(
        (reason, names) ->
            errors.add(
                subject(names)
                    + reason.replace(
                        "See its holds in pgsluice._sluice_holds.",
                        "To end its holds, see: pgsluice holds --help")));
    List<Copy.Table> tables =
        recorded.tables().values().stream()
            .filter(
                table ->
                    !recorded.sealed()
                        && !table.name().isEmpty()
                        && !table.name().equals(Description.TABLE.toString()))
            .toList();
    boolean reading =
        queued
            || (recorded.applied().equals(Lsn.ZERO) && tables.isEmpty())
            || tables.stream().anyMatch(table -> !table.flows() && !table.resting());
    List<Copy.Item> stuck =
        recorded.waiting().stream()
            .filter(
                item -> item.reason() != null && !(reading && item.reason().startsWith("It waits")))
            .toList();
    State asked =
        connectors.stream().map(State::of).max(Comparator.naturalOrder()).orElse(State.RUNNING);
    String state =
        recorded.sealed() && errors.isEmpty()
            ? "cut over"
            : asked != State.RUNNING && !recorded.sealed()
                ? Words.of(asked)
                : !errors.isEmpty()
                        || !recorded.holds().isEmpty()
                        || !stuck.isEmpty()
                        || connectors.stream().anyMatch(connector -> !connector.is("running"))
                    ? "needs attention"
                    : !unknown.isEmpty()
                        ? "unknown"
                        : reading || !recorded.waiting().isEmpty() ? "reading" : "healthy";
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

  private String wayOn(ConnectorStatus connector, String cause) {
    boolean startsOver =
        connector.name().equals(Side.SOURCE.connectorOf(deployment.name()))
            && cause.matches("(?is).*reset\\b.*offsets.*");
    return (startsOver ? "This does that: pgsluice reset " : "Mend that, and run: pgsluice resume ")
        + deployment.name();
  }

  private static String subject(List<String> tables) {
    return tables.contains("")
        ? ""
        : tables.stream().limit(MOST_NAMED).collect(joining(", "))
            + (tables.size() > MOST_NAMED ? " and " + (tables.size() - MOST_NAMED) + " more" : "")
            + ": ";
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
