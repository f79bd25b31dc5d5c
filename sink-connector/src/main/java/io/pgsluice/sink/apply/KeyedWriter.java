package io.pgsluice.sink.apply;

import io.pgsluice.model.Op;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.stage.Entry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Merges changes into a keyed table. An upsert does for all, and a large slice's plain inserts and
 * updates go quicker ways.
 */
final class KeyedWriter implements TableWriter {
  private static final long SLICE_WEIGHT = 8 << 20;

  /** Below this, one statement beats several. */
  private static final int LARGE_SLICE = 200;

  private final Session session;
  private final TargetTable table;
  private final boolean soft;
  private final Collapse collapse;
  private final Pins pins = new Pins();
  private String run = "";

  KeyedWriter(Session session, TargetTable table, boolean soft) {
    this.session = session;
    this.table = table;
    this.soft = soft;
    this.collapse = new Collapse(table.definition());
  }

  @Override
  public void write(Entry entry, long sequence) {
    // Another run may have the other record format, which spells a float key differently.
    if (entry.op() == Op.TRUNCATE || !run.equals(entry.segment().batch().run())) {
      flush();
      run = entry.segment().batch().run();
    }
    if (entry.op() == Op.TRUNCATE) {
      Truncation.apply(session, table, soft, sequence);
      return;
    }
    collapse.add(entry.change(), sequence);
    if (!pins.add(entry) || collapse.weight() >= SLICE_WEIGHT) {
      flush();
    }
  }

  @Override
  public void flush() {
    List<Collapse.Version> versions = collapse.drain();
    pins.clear();
    if (versions.size() < LARGE_SLICE) {
      upsert(versions);
      return;
    }
    Map<Collapse.Story, List<Collapse.Version>> byStory =
        versions.stream().collect(Collectors.groupingBy(Collapse.Version::story));
    // Rows leave a parent before its delete can cascade to them. New rows come last: the others
    // may free a key, or take unchanged cells from a row that is replaced.
    update(byStory.getOrDefault(Collapse.Story.UPDATED, List.of()));
    upsert(byStory.getOrDefault(Collapse.Story.OTHER, List.of()));
    insert(byStory.getOrDefault(Collapse.Story.CREATED, List.of()));
  }

  private void upsert(List<Collapse.Version> versions) {
    if (!versions.isEmpty()) {
      new Merge(table, soft, versions).upsert(session);
    }
  }

  /** A shadow lacks the rows that are yet to be read. */
  private void update(List<Collapse.Version> versions) {
    if (!versions.isEmpty() && new Merge(table, soft, versions).update(session) < versions.size()) {
      upsert(versions.stream().filter(known(versions).negate()).toList());
    }
  }

  /** The table may have a key as a deleted row, or from a read. */
  private void insert(List<Collapse.Version> versions) {
    if (versions.size() < LARGE_SLICE) {
      upsert(versions);
      return;
    }
    Predicate<Collapse.Version> known = known(versions);
    upsert(versions.stream().filter(known).toList());
    Appender appender = new Appender(session, table);
    versions.stream()
        .filter(known.negate())
        .forEach(version -> appender.add(version.row(), version.sequence(), false));
    appender.flush();
  }

  private Predicate<Collapse.Version> known(List<Collapse.Version> versions) {
    Set<Long> sequences = new Merge(table, soft, versions).known(session);
    return version -> sequences.contains(version.sequence());
  }
}
