package io.pgsluice.sink.epoch;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.apply.ForeignWriter;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Entries;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.Segment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Applies the records of topics that have no barriers: an epoch takes what is staged, up to a size.
 *
 * <p><b>Once:</b> the transaction that writes a segment's rows deletes it, and moves its
 * partition's marker past it.
 */
public final class ForeignEpochs implements EpochLoop {
  /** Stands for all such topics where a source has its prefix. */
  public static final String PREFIX = "";

  private final SinkConfig config;
  private final Housekeeping housekeeping = new Housekeeping();
  private long bytes;

  public ForeignEpochs(SinkConfig config) {
    this.config = config;
  }

  @Override
  public Outcome applyNext(Books books, TargetTables tables) {
    Target target = new Target(books, tables);
    Set<String> done = new HashSet<>();
    bytes = 0;
    while (books.holdsForeign(done)) {
      books.fenced(position -> apply(target, position, done));
      if (!config.commitsEachTable()) {
        break;
      }
    }
    if (done.isEmpty()) {
      return Outcome.NOTHING_STAGED;
    }
    if (housekeeping.dueAfter(bytes)) {
      books.vacuum();
    }
    return Outcome.APPLIED;
  }

  /** Adds the topics that it takes to {@code done}. */
  private Epoch apply(Target target, Position position, Set<String> done) {
    Books books = target.books();
    // In this order, and only what lies below: a marker must not fall behind what is applied.
    Map<Partition, Long> progress = books.progress();
    List<Segment> staged =
        books.foreignSegments(done, config.settings().get(SinkConfig.COMMIT_MAX_BYTES)).stream()
            .filter(
                segment -> segment.firstOffset() < progress.getOrDefault(segment.partition(), 0L))
            .toList();
    List<Segment> segments =
        staged.stream()
            .filter(
                segment ->
                    !config.commitsEachTable() || topic(segment).equals(topic(staged.get(0))))
            .toList();
    segments.forEach(segment -> done.add(topic(segment)));
    Map<TableName, List<Segment>> byTable =
        segments.stream()
            .collect(
                Collectors.groupingBy(
                    segment -> target.definition(segment.definition()).table(),
                    LinkedHashMap::new,
                    Collectors.toList()));
    Set<String> spread =
        progress.keySet().stream()
            .filter(partition -> partition.number() > 0)
            .map(Partition::topic)
            .collect(Collectors.toSet());
    AtomicLong sequence = new AtomicLong(position.sequence());
    List<Segment> applied = new ArrayList<>();
    byTable.forEach(
        (table, own) -> {
          if (write(target, target.state(table), own, sequence, topic -> !spread.contains(topic))) {
            applied.addAll(own);
          }
        });
    if (applied.size() < segments.size() && !applied.isEmpty()) {
      throw SluiceException.retriable(
          "Another session holds a lock on one of the tables that a topic goes to");
    }
    books.delete(applied);
    Housekeeping.mark(books, applied.stream().map(Segment::partition), progress);
    books.report("");
    return Epoch.endingAt(position.reaching(sequence.get()));
  }

  /** Returns false if the table is locked, and need not hold others up. */
  private boolean write(
      Target target,
      TableState before,
      List<Segment> segments,
      AtomicLong sequence,
      Predicate<String> inOrder) {
    if (config.commitsEachTable()) {
      target.tables().hurry();
    }
    Entries entries =
        new Entries(segment -> counted(target.books().payload(segment)), target::definition);
    TableState after;
    try {
      after =
          target
              .tables()
              .attempt(
                  () -> {
                    ForeignWriter writer =
                        target
                            .tables()
                            .foreignWriter(before.withDelay(null), target::definition, inOrder);
                    // A record can end one key change and begin another.
                    segments.forEach(
                        segment ->
                            entries.forEach(
                                List.of(segment),
                                entry -> writer.write(entry, sequence.addAndGet(4))));
                    writer.flush();
                    return writer.state();
                  });
    } catch (SluiceException e) {
      if (!e.lockTimedOut() || !config.commitsEachTable()) {
        throw e.during("Cannot write " + before.source().name());
      }
      after = before.withDelay(Target.LOCKED);
    }
    if (!after.equals(before)) {
      target.books().save(after);
    }
    return after.delay() == null;
  }

  private byte[] counted(byte[] payload) {
    bytes += payload.length;
    return payload;
  }

  private static String topic(Segment segment) {
    return segment.partition().topic();
  }
}
