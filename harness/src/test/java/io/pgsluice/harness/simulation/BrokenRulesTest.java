package io.pgsluice.harness.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The simulation can fail: each rule of the protocol is broken in turn, in the code that keeps it.
 */
class BrokenRulesTest {
  private static final int MOST_SEEDS = 5_000;
  private static final long MIXED = Setup.FIRST_MIXED_SEED;

  /** {@code firstSeed} spares the search for a breach that few seeds show. */
  private record Breach(String rule, String className, String right, String wrong, long firstSeed) {
    Breach(String rule, String className, String right, String wrong) {
      this(rule, className, right, wrong, 0);
    }

    @Override
    public String toString() {
      return rule;
    }
  }

  static Stream<Breach> breaches() {
    return Stream.of(
        new Breach(
            "barriers are taken in order",
            "Readiness",
            ".takeWhile(barrier ->",
            ".filter(barrier ->"),
        new Breach(
            "each sequence is applied once", "Entries", "cursor.entry().sequence() > last", "true"),
        new Breach(
            "applied transactions are left out",
            "TableEpoch",
            "!batch.applied(entry.commit())",
            "true"),
        new Breach(
            "a barrier waits for its acknowledgements",
            "Outbox",
            "&& barriers.element().tally().settled()",
            ""),
        new Breach(
            "a resume point waits for its barrier",
            "Checkpoints",
            "unacknowledged.put(barrier, point);",
            "acknowledged = point;",
            12_737),
        new Breach(
            "and for its run to hold the slot after that",
            "Checkpoints",
            "point -> acknowledged = point",
            "this::adopt",
            709),
        new Breach(
            "the slot is confirmed only to a run's own stored offset",
            "ResumePoint",
            "run.equals(current) ?",
            "true ?"),
        new Breach(
            "an offset behind the slot is a gap",
            "ResumePoint",
            "!position.before(confirmed)",
            "true"),
        new Breach(
            "a task seeks to the progress",
            "Intake",
            "!startsAt(records, partition, progress)",
            "false"),
        new Breach(
            "progress moves by compare-and-set",
            "MemoryStage",
            "expected.get(partition).equals(target.progress.get(partition))",
            "true"),
        new Breach(
            "a marker is the lowest offset still staged", "Housekeeping", "Math::min", "Math::max"),
        new Breach(
            "changes go to the shadow too", "OpenTable", "shadow().write(entry, sequence);", ""),
        new Breach(
            "a replaced run's chunks are dropped",
            "Position",
            "barrier.runStart().before(runStart)",
            "false",
            9979),
        new Breach(
            "no chunk is sent below the applied position",
            "TrackedTable",
            "&& reading.caughtUp(position);",
            ";"),
        new Breach(
            "a read's ranges cover every key",
            "KeyedRead",
            "if (!chunk.complete()) { ranges",
            "if (false) { ranges"),
        new Breach("also across a restart", "KeyedRead", "= bookmark.rangesDone();", "= true;"),
        new Breach(
            "a finished read ignores its replay",
            "Announcements",
            "step.previous() == null && definition.isPresent()",
            "definition.isPresent()"),
        new Breach(
            "a read waits out earlier writers", "Journal", "earlierWriters.isEmpty() ?", "true ?"),
        new Breach(
            "a chunk is held until the stream has passed it",
            "KeyedRead",
            "&& batch.passed(chunk.join().watermark())",
            ""),
        new Breach(
            "so is the last key",
            "RangePlan",
            "|| !batch.passed(lastKey.join().watermark())",
            "",
            1799),
        new Breach(
            "a chunk is patched with what it missed",
            "KeyedRead",
            "changes.missedBy(chunk.snapshot())",
            "List.of()"),
        new Breach(
            "a keyless read begins after what its snapshot saw",
            "ScanRead",
            "batch.passed(scan.start().join().watermark())",
            "true"),
        new Breach(
            "a keyless read is patched with earlier changes",
            "ScanRead",
            "new ScanPatch(table.definition(), missed)",
            "new ScanPatch(table.definition(), List.of())"),
        new Breach("an interrupted keyless read starts again", "Loading", "&& keyed", ""),
        new Breach(
            "a key that moves with unchanged cells is queued",
            "KeyedRead",
            "queue.add(change.newKey());",
            ""),
        new Breach(
            "the queue is in the resume point",
            "KeyedRead",
            "bookmark.queue().forEach(read.queue::add);",
            "",
            32_997),
        new Breach(
            "the queue is empty before a read ends",
            "KeyedRead",
            "rangesDone && queue.empty()",
            "rangesDone"),
        new Breach(
            "a cursor waits for the transactions that were open",
            "CursorState",
            "&& survey.open().isEmpty()",
            "",
            MIXED),
        new Breach(
            "for as many syncs as they last",
            "CursorState",
            "&& Collections.disjoint(candidate.open(), survey.open())",
            "",
            MIXED + 527),
        new Breach(
            "an increment takes no row away", "Sync", "&& kind != Kind.INCREMENT", "", MIXED),
        new Breach(
            "a paused table that misses a change is read again",
            "Sequencer",
            "if (table.dropsChanges()) {",
            "if (table.dropsChanges()) { if (true) { return; }",
            MIXED),
        new Breach(
            "a table that is ahead takes no batch twice",
            "Tables",
            "!before .hasCommitted( share.batch .barrier() .batch())",
            "true",
            MIXED),
        new Breach(
            "a standby's first fresh batch starts at its first look",
            "Sequencer",
            "if (first.standby())",
            "if (false)",
            MIXED + 161),
        new Breach(
            "an increment replaces no lost record",
            "Readiness",
            "&& read.sync().whole()",
            "",
            MIXED + 9250),
        new Breach(
            "a foreign epoch moves its markers",
            "ForeignEpochs",
            "applied.stream().map(Segment::partition)",
            "java.util.stream.Stream.empty()",
            MIXED));
  }

  @ParameterizedTest
  @MethodSource("breaches")
  void isCaught(Breach breach, @TempDir Path folder)
      throws IOException, ReflectiveOperationException {
    Method failure =
        new Mutant(breach.className(), breach.right(), breach.wrong(), folder)
            .loadClass(Simulation.class.getName())
            .getMethod("failure", long.class);
    Optional<?> caught = Optional.empty();
    long seed = breach.firstSeed() - 1;
    while (caught.isEmpty() && seed < breach.firstSeed() + MOST_SEEDS) {
      caught = (Optional<?>) failure.invoke(null, ++seed);
    }
    System.out.printf("%-56s %.120s%n", breach, caught.map(Object::toString).orElse("not caught"));
    assertThat(caught)
        .hasValueSatisfying(message -> assertThat(message.toString()).contains(" is broken: "));
    assertThat(Simulation.failure(seed)).as("the same seed with the rule kept").isEmpty();
  }
}
