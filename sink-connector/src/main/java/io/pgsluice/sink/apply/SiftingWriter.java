package io.pgsluice.sink.apply;

import io.pgsluice.model.Op;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.stage.Entry;
import io.pgsluice.sink.stage.Segment;
import io.pgsluice.wire.Stamp;
import java.util.function.Supplier;

/** Writes what the target accepts, and sends each change that it rejects to the dead letters. */
final class SiftingWriter implements TableWriter {

  private final Session session;
  private final Supplier<TableWriter> writers;
  private final DeadLetters deadLetters;
  private final Slice slice = new Slice();

  SiftingWriter(Session session, Supplier<TableWriter> writers, DeadLetters deadLetters) {
    this.session = session;
    this.writers = writers;
    this.deadLetters = deadLetters;
  }

  @Override
  public void write(Entry entry, long sequence) {

    if (!slice.add(entry, sequence)) {
      flush();
    }
  }

  @Override
  public void flush() {
    if (!slice.entries().isEmpty()) {
      new Sieve(session, this::writeRange, this::reject).sift(0, slice.entries().size());
      slice.clear();
    }
  }

  private void writeRange(long from, long to) {
    TableWriter writer = writers.get();
    slice
        .entries()
        .subList((int) from, (int) to)
        .forEach(pending -> writer.write(pending.entry(), pending.sequence()));
    writer.flush();
  }

  private void reject(long number, RuntimeException cause) {
    Entry entry = slice.entries().get((int) number).entry();
    if (entry.op() == Op.TRUNCATE) {
      // It is no one row, and every later change rests on it.
      throw cause;
    }
    Segment segment = entry.segment();
    deadLetters.add(
        entry.received(),
        new Stamp(segment.definition(), segment.batch(), entry.sequence()),
        segment.partition(),
        entry.offset(),
        cause);
  }
}
