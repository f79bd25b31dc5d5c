package io.pgsluice.source.order;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.RunStart;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.source.config.Schedule;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.read.ReadAborted;
import io.pgsluice.source.read.TableReader;
import io.pgsluice.source.table.Look;
import io.pgsluice.source.table.Shape;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Transition;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;

/**
 * Puts the log's transactions and the reads' rows in one order, and cuts it into batches.
 *
 * <p><b>Whole:</b> rows of a read are emitted, and batches closed, only between transactions.
 *
 * <p><b>Fresh reads:</b> no read advances before the stream has passed the run's first look, which
 * no earlier run can have reached. So a sink that takes this run's batches is never ahead of its
 * chunks.
 */
public final class Sequencer {
  /** A trickle is sent on soon. Under load fewer barriers leave more time for rows. */
  private static final long LIGHT_BATCH_MILLIS = 18;

  private static final int LIGHT_BATCH_CHANGES = 64;
  private static final long BATCH_MILLIS = 50;
  private static final long LONGEST_BATCH_MILLIS = 200;
  private static final long HEARTBEAT_MILLIS = 10_000;

  /** A cutover waits for a mirror to pass a position that no change of its own has. */
  private static final long MIRROR_HEARTBEAT_MILLIS = 500;

  private static final long REMINDER_MILLIS = 600_000;

  private final SourceConfig config;
  private final Reads reads;
  private final Runnable lookAgain;
  private final ResumePoint start;
  private final OpenBatch batch;
  private final InstantSource clock;
  private final Map<TableName, TrackedTable> tables = new LinkedHashMap<>();
  private final Set<TrackedTable> busy = new LinkedHashSet<>();
  private final Set<TrackedTable> reading = new LinkedHashSet<>();
  private final Look first;
  private final boolean describes;
  private long remindedMillis;
  private long nextDueMillis = Schedule.NEVER;
  private boolean fresh;
  private boolean inTransaction;
  private boolean workDue;

  /** Emits the run's first, empty barrier. */
  public Sequencer(
      SourceConfig config,
      String run,
      ResumePoint start,
      Look first,
      boolean firstEver,
      long serverMillis,
      TableReader reader,
      Output output,
      Runnable lookAgain,
      InstantSource clock) {
    this.config = config;
    this.reads = new Reads(config, run, reader, clock);
    this.lookAgain = lookAgain;
    this.start = start;
    this.clock = clock;
    this.remindedMillis = clock.millis();
    this.first = first;
    this.describes = config.capture().any();
    this.batch =
        new OpenBatch(
            run, new RunStart(first.position(), serverMillis), start.position(), output, clock);
    Map<TableName, Shape> shapes = new HashMap<>();
    start.shapes().forEach(shape -> shapes.put(shape.name(), shape));
    // One that has no shape is as good as new.
    start.tables().stream()
        .filter(stored -> shapes.containsKey(stored.table()))
        .forEach(
            stored ->
                tables.put(
                    stored.table(),
                    new TrackedTable(
                        stored, requireNonNull(shapes.get(stored.table())), reads, true)));
    closeBatch();
    seen(first, !firstEver);
  }

  public void seen(Look look) {
    seen(look, true);
  }

  private void seen(Look look, boolean maybeSent) {
    Set<TableName> gone = new HashSet<>(tables.keySet());
    Set<Long> known =
        tables.values().stream()
            .map(table -> table.shapes().passed().oid())
            .collect(Collectors.toSet());
    for (SourceTable table : look.tables()) {
      gone.remove(table.name());
      tables
          .computeIfAbsent(
              table.name(),
              name ->
                  TrackedTable.unread(
                      table, reads, maybeSent, known.contains(table.catalog().oid())))
          .seen(table, look);
    }
    gone.forEach(name -> tracked(name).gone(look));
    busy.addAll(tables.values());
  }

  /** The changes of tables that the looks have found, and the stream has yet to pass. */
  public List<Transition> transitions() {
    return tables.values().stream().flatMap(table -> table.shapes().transition().stream()).toList();
  }

  public void accept(LogEvent event) {
    if (event instanceof LogEvent.Changed changed) {
      inTransaction = true;
      TrackedTable table = tracked(changed.table().name());
      if (table.dropsChanges()) {
        doubt(
            table.name(), "It missed changes while it was paused, and is queued to be read again.");
        return;
      }
      if (table.observe(changed.change())) {
        add(changed);
      }
    } else if (event instanceof LogEvent.Earlier earlier) {
      inTransaction = true;
      TrackedTable table = tables.get(earlier.change().definition().table());
      if (table != null && table.shapes().finishing()) {
        batch.add(earlier.change());
      }
    } else if (event instanceof LogEvent.Reached reached) {
      inTransaction = false;
      batch.reach(reached);
      workIfDue();
    } else if (event instanceof LogEvent.Lost lost) {
      inTransaction = true;
      doubt(
          lost.table(),
          "It is queued to be read again, since one of its changes cannot be carried: "
              + lost.cause());
    }
  }

  /** Moves reads on and closes the batch if it is due: now, or when the open transaction ends. */
  public void tick() {
    workDue = true;
    workIfDue();
  }

  /** Whether only the log can bring more work. */
  public boolean idle() {
    return busy.isEmpty() && batch.empty();
  }

  /** Whether the batch may well close soon, so that its records are best sent together. */
  public boolean batchIsYoung() {
    return batch.ageMillis() <= 2 * LIGHT_BATCH_MILLIS;
  }

  private void workIfDue() {
    if (!workDue || inTransaction) {
      return;
    }
    workDue = false;
    if (clock.millis() - remindedMillis >= REMINDER_MILLIS) {
      remindedMillis = clock.millis();
      tables.values().forEach(TrackedTable::remind);
      busy.addAll(tables.values());
    }
    if (clock.millis() >= nextDueMillis) {
      nextDueMillis = Schedule.NEVER;
      busy.addAll(tables.values());
    }
    if (!fresh && batch.passed(first.position())) {
      fresh = true;
      // A sink takes a batch that ends where an earlier run stopped for a repeat.
      if (first.standby()) {
        busy.forEach(table -> table.tell(batch, false));
        closeBatch();
      }
    }
    busy.forEach(table -> table.tell(batch, fresh));
    passTransitions();
    advanceReads();
    busy.stream().filter(TrackedTable::forgettable).forEach(table -> tables.remove(table.name()));
    busy.removeIf(this::rests);
    // Both ends pay for each table of each batch.
    long length =
        batch.changes() < LIGHT_BATCH_CHANGES
            ? LIGHT_BATCH_MILLIS
            : Math.min(LONGEST_BATCH_MILLIS, BATCH_MILLIS + batch.tables());
    if (batch.ageMillis()
        >= (batch.empty() ? heartbeatMillis() : Math.max(length, batch.leastMillis()))) {
      closeBatch();
    }
  }

  /**
   * A sink takes a notice before the rows of its batch, so the earlier rows get a batch of their
   * own.
   */
  private void passTransitions() {
    for (TrackedTable table : busy) {
      if (table.shapes().over(batch.position())) {
        if (batch.touches(table.name()) || batch.tells(table.name())) {
          closeBatch();
        }
        table.pass(batch);
        table.tell(batch, fresh);
      }
      if (fresh && table.needsSweep()) {
        if (batch.touches(table.name())) {
          closeBatch();
        }
        table.sweep(batch);
      }
    }
  }

  private boolean rests(TrackedTable table) {
    boolean rests = table.atRest();
    nextDueMillis = rests ? Math.min(nextDueMillis, table.dueMillis()) : nextDueMillis;
    return rests;
  }

  private long heartbeatMillis() {
    return describes && batch.from().before(batch.position())
        ? Math.max(MIRROR_HEARTBEAT_MILLIS, batch.leastMillis())
        : HEARTBEAT_MILLIS;
  }

  private void add(LogEvent.Changed changed) {
    try {
      batch.add(changed.change());
    } catch (CompletionException maskFailed) {
      accept(
          new LogEvent.Lost(
              changed.table().name(),
              String.valueOf(requireNonNull(maskFailed.getCause()).getMessage())));
    }
  }

  private void advanceReads() {
    int lanes = config.settings().get(SourceConfig.MAX_CONNECTIONS);
    reading.removeIf(table -> !table.readable(batch.position()));
    for (TrackedTable table : busy) {
      if (reading.size() < lanes && table.readable(batch.position())) {
        reading.add(table);
      }
    }
    for (TrackedTable table : List.copyOf(reading)) {
      TableRead read = table.read();
      if (read.aboutToBegin() && batch.touches(table.name())) {
        closeBatch();
      }
      try {
        if (read.advance(batch, lanes / reading.size())) {
          table.loaded();
          // To the back of the queue, since its next sync may be due already.
          reading.remove(table);
          busy.remove(table);
          busy.add(table);
        }
      } catch (CompletionException e) {
        if (e.getCause() instanceof ReadAborted aborted) {
          table.aborted(aborted);
          lookAgain.run();
        } else if (e.getCause() instanceof SluiceException failure) {
          // A sink takes notices before steps, so this one needs a batch of its own.
          table.failed(failure);
          closeBatch();
          lookAgain.run();
        } else {
          throw e;
        }
      }
    }
  }

  private void doubt(TableName name, String reason) {
    TrackedTable table = tables.get(name);
    if (table != null && table.doubt(batch.position(), reason)) {
      busy.add(table);
      lookAgain.run();
    }
  }

  private void closeBatch() {
    batch.close(
        config.prefix(),
        start.reachedBy(
            batch.id().run(),
            batch.position(),
            tables.values().stream().map(TrackedTable::progress).toList(),
            tables.values().stream().map(table -> table.shapes().passed()).toList()));
  }

  private TrackedTable tracked(TableName name) {
    return requireNonNull(tables.get(name));
  }
}
