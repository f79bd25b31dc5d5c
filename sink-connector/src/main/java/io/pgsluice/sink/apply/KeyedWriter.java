package io.pgsluice.sink.apply;

import io.pgsluice.model.Op;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.stage.Entry;
import java.util.List;

/** Merges changes into a keyed table. */
public final class KeyedWriter implements TableWriter {
  private static final long SLICE_WEIGHT = 8 << 20;

  private final Session session;
  private final TargetTable table;
  private final boolean soft;
  private final Collapse collapse;

  public KeyedWriter(Session session, TargetTable table, boolean soft) {
    this.session = session;
    this.table = table;
    this.soft = soft;
    this.collapse = new Collapse(table.definition());
  }

  @Override
  public void write(Entry entry, long sequence) {
    if (entry.op() == Op.TRUNCATE) {
      flush();
      Truncation.apply(session, table, soft, sequence);
      return;
    }
    collapse.add(entry.change(), sequence);
    if (collapse.weight() >= SLICE_WEIGHT) {
      flush();
    }
  }

  @Override
  public void flush() {
    List<Collapse.Version> versions = collapse.drain();
    if (!versions.isEmpty()) {
      new Merge(table, soft, versions).run(session);
    }
  }
}
