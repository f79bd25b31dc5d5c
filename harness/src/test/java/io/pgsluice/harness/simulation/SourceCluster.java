package io.pgsluice.harness.simulation;

import io.pgsluice.config.Problems;
import io.pgsluice.control.Timeline;
import io.pgsluice.metrics.Metrics;
import io.pgsluice.model.Lsn;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.emit.Outbox;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.table.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The source's task, and the replaced ones that still run as zombies. */
final class SourceCluster {
  private final class Task {
    final Outbox outbox = new Outbox(config, closedMetrics());
    final Producer producer = new Producer(outbox, broker, fate);
    SourceRun run;
    Map<String, ?> offsetUnderWay;
    int frozenSteps;
  }

  private final Map<String, String> settings;
  private SourceConfig config;
  private List<SourceTable> tables;
  private int generations;
  private final Database database;
  private final Broker broker;
  private final Fate fate;
  private final List<Task> zombies = new ArrayList<>();
  private Task live;
  private Task lastToConfirm;
  private int runs;
  private boolean offsetStrayed;

  SourceCluster(Map<String, String> settings, Database database, Broker broker, Fate fate) {
    this.settings = settings;
    configure();
    this.database = database;
    this.broker = broker;
    this.fate = fate;
    live = new Task();
  }

  void injectFaults() {
    if (fate.strikes(Fault.SOURCE_CRASH, 70)) {
      restart();
    } else if (fate.strikes(Fault.SOURCE_DISCONNECT, 90)) {
      database.slotHolder = null;
    } else if (fate.strikes(Fault.SOURCE_ZOMBIE, 70)) {
      live.frozenSteps = fate.below(40);
      zombies.add(live);
      restart();
    } else if (fate.strikes(Fault.NEW_READ, 120)) {
      readAgain(fate.pick(Table.ALL));
    } else if (fate.strikes(Fault.PAUSE, 100)) {
      if (settings.containsKey(Table.FIRST.setting("paused"))) {
        resumeTables();
      } else {
        change(Table.FIRST.setting("paused"), "true");
      }
    } else if (fate.strikes(Fault.SOURCE_RESET, 400)) {
      reset();
    } else if (config.followsLog() && fate.strikes(Fault.SLOT_MADE_AGAIN, 200)) {
      endZombies();
      restart();
      database.confirmed = database.mark();
      database.signed = false;
    }
    List.copyOf(zombies).stream()
        .filter(zombie -> zombie.frozenSteps == 0 && fate.oneIn(20))
        .forEach(this::end);
  }

  void step() {
    for (Task zombie : List.copyOf(zombies)) {
      if (zombie.frozenSteps > 0) {
        zombie.frozenSteps--;
      } else {
        step(zombie);
      }
    }
    step(live);
  }

  void readAgain(Table table) {
    change(table.setting("read.generation"), "" + ++generations);
  }

  /** Returns whether none is paused now. A pause lasts until an offset tells of it. */
  boolean resumeTables() {
    String paused = Table.FIRST.setting("paused");
    boolean stored =
        !config.followsLog(Table.FIRST.tableName())
            || broker.resumePoint().stream()
                .flatMap(point -> point.tables().stream())
                .anyMatch(table -> table.paused() != null);
    if (settings.containsKey(paused) && stored) {
      change(paused, null);
    }
    return !settings.containsKey(paused);
  }

  private void change(String setting, String value) {
    fate.note(() -> setting + " = " + value);
    settings.compute(setting, (name, earlier) -> value);
    configure();
    endZombies();
    restart();
  }

  private void configure() {
    config = new SourceConfig(settings, new Problems());
    tables = Table.ALL.stream().map(table -> table.selected(config)).toList();
  }

  /** Whether a replaced run has stored an offset after its successor began. */
  boolean offsetStrayed() {
    return offsetStrayed;
  }

  void reset() {
    fate.note(() -> "The source is reset");
    endZombies();
    restart();
    broker.sourceOffset = null;
  }

  void endZombies() {
    List.copyOf(zombies).forEach(this::end);
  }

  private void end(Task zombie) {
    zombies.remove(zombie);
    if (database.slotHolder == zombie.run) {
      database.slotHolder = null;
    }
  }

  private void restart() {
    live = new Task();
    database.slotHolder = null;
  }

  /** Any part may be passed over, so a crash can fall between any two. */
  private void step(Task task) {
    if (database.slotHolder == null) {
      if (fate.oneIn(task == live ? 2 : 6)) {
        startRun(task);
      }
    } else if (database.slotHolder == task.run) {
      task.run.step();
      if (config.followsLog() && fate.oneIn(4)) {
        confirm(task);
      }
    }
    if (task.run != null && database.slotHolder == task.run && fate.oneIn(2)) {
      task.outbox.checkpoints().advance(() -> {});
    }
    if (!fate.oneIn(4)) {
      task.producer.poll();
    }
    task.producer.exchange();
    if (task.offsetUnderWay == null && fate.oneIn(4)) {
      task.offsetUnderWay = task.producer.takeOffset().orElse(null);
    } else if (task.offsetUnderWay != null && !fate.strikes(Fault.STALE_OFFSET, 2)) {
      store(task);
    }
  }

  private void startRun(Task task) {
    ResumePoint start =
        config.followsLog()
            ? startInLog(task)
            : task.outbox
                .checkpoints()
                .safe()
                .or(broker::resumePoint)
                .orElse(ResumePoint.WITHOUT_LOG);
    if (!config.followsLog() || start.heldBy(database.confirmed)) {
      fate.pass(config.followsLog() && !database.standby ? 0 : 1);
      runs++;
      fate.note(
          () ->
              "Run r"
                  + runs
                  + (task == live ? "" : " of a zombie")
                  + " starts at "
                  + start.position());
      task.run = new SourceRun("r" + runs, config, tables, start, task.outbox, database, fate);
      database.slotHolder = task.run;
    } else if (task == live) {
      Guarantee.RECOVERY.require(
          fate.injected().contains(Fault.SLOT_MADE_AGAIN), () -> "the source asks for a reset");
      reset();
    }
  }

  private ResumePoint startInLog(Task task) {
    return task.outbox
        .checkpoints()
        .safe()
        .filter(point -> point.heldBy(database.confirmed))
        .or(broker::resumePoint)
        .map(point -> database.signed ? point.caughtUpWith(database.confirmed) : point)
        .orElseGet(() -> ResumePoint.first("server", Timeline.first(1), database.confirmed));
  }

  private void confirm(Task task) {
    broker
        .resumePoint()
        .flatMap(stored -> stored.confirmableBy(task.run.id))
        .ifPresent(
            position -> {
              database.confirmed = database.confirmed.max(position);
              database.signed = true;
              lastToConfirm = task;
            });
  }

  private void store(Task task) {
    offsetStrayed |= !("r" + runs).equals(task.run.id);
    broker.sourceOffset = task.offsetUnderWay;
    task.offsetUnderWay = null;
    // Connect does not fence a zombie's offsets, outside its exactly-once mode.
    Guarantee.ONCE.require(
        task != lastToConfirm
            || !Lsn.parse((String) broker.sourceOffset.get("lsn")).before(database.confirmed),
        () -> "a task has confirmed the slot past what it stores");
  }

  /** Such ones register nothing. */
  private static Metrics closedMetrics() {
    Metrics metrics = new Metrics("source", "", "");
    metrics.close();
    return metrics;
  }
}
