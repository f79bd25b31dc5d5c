package io.pgsluice.harness.simulation;

import io.pgsluice.model.Change;
import io.pgsluice.model.Lsn;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.emit.Outbox;
import io.pgsluice.source.emit.RecordWriter;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.source.order.Sequencer;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.table.Look;
import io.pgsluice.source.table.SourceTable;
import java.util.List;
import java.util.Set;

/** One run of the real sequencer and record writer, fed from the stand-in log. */
final class SourceRun {
  final String id;

  private final Database database;
  private final Fate fate;
  private final SlowReader reader;
  private final RecordWriter writer;
  private final Sequencer sequencer;
  private final List<SourceTable> tables;
  private final boolean followsLog;
  private int transaction;
  private int change;
  private boolean lookWanted;

  SourceRun(
      String id,
      SourceConfig config,
      List<SourceTable> tables,
      ResumePoint start,
      Outbox outbox,
      Database database,
      Fate fate) {
    this.id = id;
    this.database = database;
    this.fate = fate;
    reader = new SlowReader(database, fate);
    writer = new RecordWriter(config, outbox, fate);
    this.tables = tables;
    followsLog = config.followsLog();
    // Postgres never streams what the slot is confirmed past.
    Lsn from = start.position().max(database.confirmed);
    transaction =
        (int) database.log.stream().takeWhile(logged -> logged.commit.lsn().before(from)).count();
    outbox.begin(id, start);
    sequencer =
        new Sequencer(
            config,
            id,
            start,
            new Look(
                tables,
                !followsLog ? Lsn.ZERO : database.standby ? database.end() : database.mark(),
                database.standby,
                Set.of()),
            false,
            fate.millis(),
            reader,
            writer,
            () -> lookWanted = true,
            fate);
  }

  void step() {
    for (int left = fate.below(4); left > 0; left--) {
      reader.step();
    }
    if (lookWanted && fate.oneIn(2)) {
      lookWanted = false;
      sequencer.seen(
          new Look(tables, followsLog ? database.end() : Lsn.ZERO, database.standby, Set.of()));
    }
    sequencer.tick();
    for (int left = followsLog ? fate.below(5) : 0; left > 0; left--) {
      LogEvent event = nextEvent();
      if (!(event instanceof LogEvent.Changed changed) || changed.table().followsLog()) {
        sequencer.accept(event);
      }
    }
    writer.flush();
  }

  private LogEvent nextEvent() {
    if (transaction == database.log.size()) {
      return new LogEvent.Reached(database.end(), 0);
    }
    Database.Transaction open = database.log.get(transaction);
    if (change < open.changes.size()) {
      Change next = open.changes.get(change++);
      return new LogEvent.Changed(tables.get(Table.of(next.definition().table()).index), next);
    }
    transaction++;
    change = 0;
    return new LogEvent.Reached(open.end(), open.commit.epochMillis());
  }
}
