package io.pgsluice.sink.apply;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.Op;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.stage.Entry;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Merges changes into a keyed table. */
public final class KeyedWriter implements TableWriter {
  private static final long SLICE_WEIGHT = 8 << 20;

  /** From this many new rows on, a look for their keys and a COPY beat an upsert. */
  private static final int LEAST_COPIED = 200;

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
    Map<Boolean, List<Collapse.Version>> byNovelty =
        versions.stream()
            .collect(
                Collectors.partitioningBy(
                    version -> version.created() && !version.row().partial()));
    List<Collapse.Version> created = requireNonNull(byNovelty.get(true));
    if (created.size() < LEAST_COPIED) {
      merge(versions);
      return;
    }
    // The others first: they may free a key, or take unchanged cells from a row that is replaced.
    merge(requireNonNull(byNovelty.get(false)));
    if (new Merge(table, soft, created).meetsRows(session)) {
      merge(created);
    } else {
      Appender appender = new Appender(session, table);
      created.forEach(version -> appender.add(version.row(), version.sequence()));
      appender.flush();
    }
  }

  private void merge(List<Collapse.Version> versions) {
    if (!versions.isEmpty()) {
      new Merge(table, soft, versions).run(session);
    }
  }
}
