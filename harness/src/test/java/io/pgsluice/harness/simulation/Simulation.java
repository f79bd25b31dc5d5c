package io.pgsluice.harness.simulation;

import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.source.config.SyncSettings;
import io.pgsluice.wire.Conversion;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Runs the real ordering, batching, intake and epoch code from a seed, on one thread: first under
 * writes and faults, then in calm until everything has arrived.
 */
public final class Simulation {
  static final String PREFIX = "p";

  private static final int ROUNDS_OF_CALM = 300;
  private static final int REMEDIES = 4;

  /** Frames of a few changes, and of fewer bytes than one change has. */
  private static final List<Map<String, String>> FORMATS =
      List.of(Map.of(), packed(1800), Map.of(), packed(1));

  private final Fate fate;
  private final Setup setup;
  private final Database database;
  private final Broker broker;
  private final TargetState target = new TargetState();
  private final Audit audit;
  private final ForeignAudit foreignAudit;
  private final SourceCluster source;
  private final SinkCluster sink;

  private Simulation(long seed, Consumer<Supplier<String>> trace) {
    fate = new Fate(seed, trace);
    setup = Setup.of(seed, fate);
    database = new Database(fate, setup.standby());
    broker = new Broker(1 + fate.below(3), setup.foreignTopic());
    audit = new Audit(setup, database, target);
    foreignAudit = new ForeignAudit(broker, target, fate);
    int size = 1 + fate.below(4);
    Map<String, String> settings = new HashMap<>(FORMATS.get((int) (seed % FORMATS.size())));
    settings.putAll(setup.source());
    settings.putAll(Map.of("chunk.rows", "" + (1 + size), "max.connections", "" + (1 + 2 * size)));
    source = new SourceCluster(settings, database, broker, fate);
    sink =
        new SinkCluster(
            setup.sink(),
            broker,
            target,
            fate,
            () -> {
              audit.check();
              foreignAudit.check();
            });
  }

  private static Map<String, String> packed(int recordBytes) {
    return Map.of(
        "record.format",
        "packed",
        "value.converter",
        Conversion.PASS_THROUGH,
        "producer.override.max.request.size",
        "" + recordBytes);
  }

  /** Returns what went wrong, led by the seed, or nothing. */
  public static Optional<String> failure(long seed) {
    try {
      run(seed, event -> {});
      return Optional.empty();
    } catch (Guarantee.Broken | RuntimeException e) {
      return Optional.of(
          "Seed " + seed + ": " + (e instanceof Guarantee.Broken ? e.getMessage() : e));
    }
  }

  /** Returns the faults that struck. */
  static Set<Fault> run(long seed, Consumer<Supplier<String>> trace) {
    Simulation simulation = new Simulation(seed, trace);
    simulation.storm();
    simulation.calm();
    return simulation.fate.injected();
  }

  private void storm() {
    int quietness = 1 + fate.below(6);
    for (int left = 30 + fate.below(250); left > 0; left--) {
      fate.pass(fate.oneIn(100) ? 10_000 : fate.below(setup.polls() ? 100 : 12));
      if (fate.oneIn(quietness)) {
        database.step();
      }
      if (setup.foreignTopic()) {
        broker.writeForeign(fate);
      }
      source.injectFaults();
      sink.injectFaults();
      injectBrokerFaults();
      source.step();
      sink.step();
    }
  }

  private void injectBrokerFaults() {
    List<Broker.Log> logs = List.copyOf(broker.logs.values());
    logs.forEach(log -> log.lagSteps--);
    Broker.Log log = fate.pick(logs);
    if (fate.strikes(Fault.LAGGING_PARTITION, 30)) {
      log.lagSteps = fate.below(40);
    } else if (fate.strikes(Fault.RETENTION, 60)) {
      log.start = log.values.size();
    } else if (fate.strikes(Fault.TOPIC_MADE_AGAIN, 150)) {
      broker.makeAgain(log.partition.topic());
    }
  }

  private void calm() {
    fate.relent();
    database.finishTransactions();
    source.endZombies();
    sink.endZombies();
    target.locked.clear();
    Guarantee.RECOVERY.require(
        within(ROUNDS_OF_CALM, source::resumeTables), () -> "a pause is never stored");
    broker.logs.values().forEach(log -> log.lagSteps = 0);
    for (int remedies = 0; !settles(); remedies++) {
      remedy(remedies);
    }
    Guarantee.ONCE.require(
        within(ROUNDS_OF_CALM, foreignAudit::complete), () -> "foreign records are missing");
    if (fate.oneIn(20)) {
      long calmMillis = fate.millis();
      fate.pass(Duration.ofHours(2).toMillis());
      Guarantee.BOUNDED.require(
          within(
              10 * ROUNDS_OF_CALM,
              () -> target.stage.stream().allMatch(staged -> staged.millis() > calmMillis)),
          () -> "the stage keeps " + target.stage.size() + " segments");
    }
  }

  private boolean settles() {
    boolean settled = within(ROUNDS_OF_CALM, () -> audit.unsettled().isEmpty() && holdsNoLog());
    Guarantee.HARMLESS.require(holdsNoLog(), () -> "the slot stays at " + database.confirmed);
    return settled;
  }

  private boolean holdsNoLog() {
    return !setup.followsLog() || database.confirmed.equals(database.end());
  }

  /**
   * Does what a person would. Only destroyed data may call for that, or a zombie's offset that
   * takes a table back to a read that was given up: a cursor's, or one after a pause.
   */
  private void remedy(int earlier) {
    List<Table> unsettled = audit.unsettled();
    Guarantee.RECOVERY.require(
        earlier < REMEDIES
            && (fate.injected().stream().anyMatch(Fault::destroys)
                || (source.offsetStrayed()
                    && unsettled.stream()
                        .allMatch(
                            table ->
                                setup.mode(table) == SyncSettings.Mode.INCREMENTAL
                                    || (table == Table.FIRST
                                        && fate.injected().contains(Fault.PAUSE))))),
        () ->
            unsettled
                + " wait, at "
                + target.position.lsn()
                + ": "
                + audit.reason(unsettled.get(0)));
    for (Table table : unsettled) {
      String reason = audit.reason(table);
      Guarantee.LOUD.require(!reason.isEmpty(), () -> table + " waits with no reason");
      Table.ALL.stream()
          .filter(named -> reason.contains(Diverged.remedy(named.tableName())))
          .forEach(source::readAgain);
    }
  }

  private boolean within(int rounds, BooleanSupplier condition) {
    for (int left = rounds; left > 0 && !condition.getAsBoolean(); left--) {
      fate.pass(3000);
      source.step();
      source.step();
      sink.step();
    }
    return condition.getAsBoolean();
  }
}
