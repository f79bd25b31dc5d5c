package io.pgsluice.cli.pipeline;

import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Words;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.slot.Slot;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Waits for the target to get somewhere, and tells what a long wait is for. */
public record Progress(
    Deployment deployment, Databases databases, Patience patience, Consumer<String> tell) {
  private static final long CHECK_NANOS = TimeUnit.SECONDS.toNanos(2);

  public Operations operations() {
    return new Operations(deployment, databases);
  }

  /** Until it has every transaction that the source has committed by now. */
  public Position catchUp() {
    return reach(databases.logEnd());
  }

  /** Until each table has its rows and takes changes. */
  public void loaded(List<TableName> tables) {
    SourceConfig config = databases.pipeline().sourceConfig();
    if (config.followsLog()) {
      // Until then the target may tell of an earlier pipeline of this name.
      Supplier<Optional<Lsn>> slot =
          () ->
              Slot.find(databases.source(), config.slot())
                  .map(Slot::confirmed)
                  .filter(lsn -> !lsn.equals(Lsn.ZERO));
      until(
          () ->
              slot.get().isPresent()
                  ? Optional.empty()
                  : Optional.of("The source has yet to make its slot."));
      reach(slot.get().orElse(Lsn.ZERO));
    }
    placedAfter(Map.of(), tables);
  }

  /** Runs the request, and waits for the new reads that it asks for. */
  public void read(List<TableName> tables, Runnable request) {
    Map<TableName, TableState> before = databases.copy().states();
    request.run();
    placedAfter(before, tables);
  }

  /** Until each table has had a sync that began at this time or later. Throws if that fails. */
  public List<Copy.Sync> synced(List<TableName> tables, Instant since) {
    Set<String> names = tables.stream().map(TableName::toString).collect(Collectors.toSet());
    Supplier<List<Copy.Sync>> recent =
        () ->
            databases.copy().syncs(2).stream()
                .filter(
                    sync ->
                        names.contains(sync.table())
                            && !Instant.parse(sync.startedAt()).isBefore(since))
                .toList();
    until(
        () -> {
          Map<TableName, TableState> states = databases.copy().states();
          List<TableName> left =
              tables.stream()
                  .filter(
                      table ->
                          live(states, table)
                              .filter(live -> live.sync().startedMillis() >= since.toEpochMilli())
                              .isEmpty())
                  .toList();
          Map<String, Copy.Sync> latest =
              recent.get().stream()
                  .collect(
                      Collectors.toMap(Copy.Sync::table, sync -> sync, (newer, older) -> newer));
          left.stream()
              .flatMap(table -> Stream.ofNullable(latest.get(table.toString())))
              .filter(sync -> sync.error() != null)
              .findAny()
              .ifPresent(
                  sync -> {
                    throw Refusal.found("The sync of " + sync.table() + " failed: " + sync.error());
                  });
          return obstacle(left, "synced");
        });
    return recent.get();
  }

  /** Gives up at once if a connector fails or is paused. */
  public void until(Supplier<Optional<String>> obstacle) {
    AtomicLong checked = new AtomicLong(System.nanoTime());
    AtomicReference<String> told = new AtomicReference<>("");
    patience.until(
        () -> {
          Optional<String> left = obstacle.get();
          if (left.isPresent() && System.nanoTime() - checked.get() > CHECK_NANOS) {
            deployment.requireRunning();
            checked.set(System.nanoTime());
            left.filter(text -> !text.equals(told.getAndSet(text))).ifPresent(tell);
          }
          return left;
        });
  }

  private Position reach(Lsn position) {
    until(
        () ->
            databases.copy().applied().lsn().before(position)
                ? Optional.of(
                    "The target has yet to reach " + position + "." + databases.copy().report())
                : Optional.empty());
    return databases.copy().applied();
  }

  private void placedAfter(Map<TableName, TableState> before, List<TableName> tables) {
    until(
        () -> {
          Map<String, Copy.Table> shown = databases.copy().tables();
          Map<TableName, TableState> now = before.isEmpty() ? Map.of() : databases.copy().states();
          return obstacle(
              tables.stream()
                  .filter(
                      table ->
                          !Optional.ofNullable(shown.get(table.toString()))
                                  .map(Copy.Table::flows)
                                  .orElse(false)
                              || live(before, table)
                                  .filter(
                                      old ->
                                          live(now, table)
                                              .filter(live -> live.placedAt() == old.placedAt())
                                              .isPresent())
                                  .isPresent())
                  .toList(),
              "read");
        });
  }

  private Optional<String> obstacle(List<TableName> left, String done) {
    return left.stream()
        .findFirst()
        .map(
            first ->
                Words.count(left.size(), "table")
                    + " yet to be "
                    + done
                    + ". "
                    + Optional.ofNullable(databases.copy().tables().get(first.toString()))
                        .map(Copy.Table::said)
                        .orElse("The target has not heard of " + first + "."));
  }

  private static Optional<TableState.Live> live(
      Map<TableName, TableState> states, TableName table) {
    return Optional.ofNullable(states.get(table)).map(TableState::live);
  }
}
