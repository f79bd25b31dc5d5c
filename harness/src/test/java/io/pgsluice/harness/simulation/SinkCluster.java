package io.pgsluice.harness.simulation;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.epoch.EpochLoop;
import io.pgsluice.sink.epoch.Epochs;
import io.pgsluice.sink.epoch.ForeignEpochs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** The sink's tasks, and the replaced ones that still run as zombies. */
final class SinkCluster {
  private record Task(SinkWorker worker, Epochs epochs) {}

  private final SinkConfig config;
  private final Broker broker;
  private final TargetState target;
  private final Fate fate;
  private final Runnable audit;
  private final List<Task> live = new ArrayList<>();
  private final List<Task> zombies = new ArrayList<>();
  private boolean rebalanceDue = true;
  private boolean inEpoch;

  SinkCluster(SinkConfig config, Broker broker, TargetState target, Fate fate, Runnable audit) {
    this.config = config;
    this.broker = broker;
    this.target = target;
    this.fate = fate;
    this.audit = audit;
    for (int left = 1 + fate.below(3); left > 0; left--) {
      live.add(newTask());
    }
  }

  void injectFaults() {
    if (fate.strikes(Fault.REBALANCE, 40)) {
      rebalanceDue = true;
    } else if (fate.strikes(Fault.SINK_ZOMBIE, 50)) {
      Task task = fate.pick(live);
      zombies.add(task);
      replace(task);
    } else if (fate.strikes(Fault.TARGET_CRASH, 60)) {
      target.crash();
    } else if (fate.strikes(Fault.SINK_RESET, 400)) {
      endZombies();
      List.copyOf(live).forEach(this::replace);
      broker.groupOffsets.clear();
      target.reset();
    }
    zombies.removeIf(zombie -> fate.oneIn(30));
    if (config.commitsEachTable() && fate.strikes(Fault.LOCKED_TABLE, 15)) {
      TableName table = fate.pick(Table.ALL).tableName();
      if (!target.locked.remove(table)) {
        target.locked.add(table);
      }
    }
  }

  void step() {
    if (rebalanceDue) {
      rebalance();
    }
    for (Task task : List.copyOf(live)) {
      step(task);
    }
    if (!zombies.isEmpty() && fate.oneIn(2)) {
      step(fate.pick(zombies));
    }
  }

  void endZombies() {
    zombies.clear();
  }

  private void step(Task task) {
    survive(task, task.worker()::step);
    if (task.worker().assignment().contains(Broker.CONTROL) && fate.oneIn(2)) {
      apply(task, task.epochs(), false);
    }
    if (task.worker().metForeign() && fate.oneIn(2)) {
      apply(task, new ForeignEpochs(config), true);
    }
  }

  private void apply(Task task, EpochLoop epochs, boolean foreign) {
    survive(
        task,
        () ->
            epochs.applyNext(
                new MemoryBooks(foreign, target, fate, () -> meanwhile(task), audit),
                new MemoryTables(target)));
  }

  /** What other tasks, and the target itself, do between an epoch's first look and its lock. */
  private void meanwhile(Task waiting) {
    if (!inEpoch && fate.oneIn(3)) {
      inEpoch = true;
      Stream.concat(live.stream(), zombies.stream())
          .filter(task -> !task.equals(waiting))
          .toList()
          .forEach(this::step);
      if (fate.strikes(Fault.TARGET_CRASH, 30)) {
        target.crash();
      }
      inEpoch = false;
    }
  }

  private void survive(Task task, Runnable work) {
    try {
      if (live.contains(task) || zombies.contains(task)) {
        work.run();
      }
    } catch (Commits.Crash e) {
      zombies.remove(task);
      replace(task);
    } catch (SluiceException e) {
      Guarantee.RECOVERY.require(e.retriable(), () -> "a sink task failed: " + e.reason());
    }
  }

  private void replace(Task task) {
    live.replaceAll(other -> other.equals(task) ? newTask() : other);
    rebalanceDue = true;
  }

  private void rebalance() {
    rebalanceDue = false;
    List<Task> tasks = List.copyOf(live);
    Map<TopicPartition, Task> owners = new LinkedHashMap<>();
    broker.logs.keySet().forEach(partition -> owners.put(partition, fate.pick(tasks)));
    for (Task task : tasks) {
      survive(
          task,
          () ->
              task.worker()
                  .assign(
                      owners.keySet().stream()
                          .filter(partition -> owners.get(partition).equals(task))
                          .toList()));
    }
  }

  private Task newTask() {
    return new Task(
        new SinkWorker(config, broker, target, fate), new Epochs(config, Simulation.PREFIX, fate));
  }
}
