package io.pgsluice.sink.epoch;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.control.RunStart;
import io.pgsluice.control.Timeline;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.sink.ledger.Position;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class EpochTest {
  private static final Position AT_20 =
      new Position(
          "h",
          1,
          new RunStart(new Lsn(5), 5),
          0,
          new Lsn(20),
          5,
          List.of(new BatchId("old", 2)),
          List.of("past"),
          null);

  @Test
  void takesOfANewRunOnlyWhatIsNotApplied() {
    Epoch epoch =
        Epoch.plan(
            AT_20,
            List.of(
                barrier("h", "new", 0, 10, 15),
                barrier("h", "new", 1, 15, 30),
                barrier("h", "new", 2, 30, 30)),
            1000);

    assertThat(epoch.batches())
        .extracting(batch -> batch.barrier().batch().number())
        .containsExactly(1L, 2L);
    assertThat(
            LongStream.of(19, 20)
                .mapToObj(lsn -> epoch.batches().get(0).applied(new Commit(new Lsn(lsn), 1, 0))))
        .containsExactly(true, false);
    assertThat(epoch.gap()).isEmpty();
    assertThat(epoch.end().lsn()).isEqualTo(new Lsn(30));
  }

  @Test
  void skipsAResentBarrierAndOneOfAPastHistory() {
    Epoch epoch =
        Epoch.plan(
            AT_20,
            List.of(barrier("h", "old", 2, 20, 20), barrier("past", "zombie", 9, 90, 99)),
            1000);

    assertThat(epoch.batches()).isEmpty();
    assertThat(epoch.taken()).hasSize(2);
    assertThat(epoch.end().lsn()).isEqualTo(new Lsn(20));
  }

  @Test
  void skipsAZombiesBarriersOnceItsSuccessorHasBeenApplied() {
    Epoch epoch =
        Epoch.plan(
            AT_20, List.of(barrier("h", "new", 0, 20, 22), barrier("h", "old", 3, 20, 24)), 1000);
    assertThat(epoch.taken()).hasSize(2);
    assertThat(epoch.end().lsn()).isEqualTo(new Lsn(22));
  }

  @Test
  void gapStartsAnEpochOfItsOwn() {
    List<Barrier> staged = List.of(barrier("h", "old", 3, 20, 25), barrier("h", "old", 5, 30, 35));
    Epoch first = Epoch.plan(AT_20, staged, 1000);

    assertThat(first.taken()).hasSize(1);
    assertThat(first.gap()).isEmpty();
    assertThat(Epoch.plan(first.end(), staged.subList(1, 2), 1000).gap())
        .hasValueSatisfying(gap -> assertThat(gap).contains("0/19 to 0/1E are missing"));
  }

  @Test
  void lowerLsnsOfANewHistoryAreNoRepeats() {
    Epoch epoch = Epoch.plan(AT_20, List.of(barrier("next", "new", 0, 1, 2)), 1000);

    assertThat(epoch.batches())
        .extracting(batch -> batch.start().lsn())
        .containsExactly(new Lsn(1));
    assertThat(epoch.gap()).isPresent();
    assertThat(epoch.end().pastHistories()).containsExactly("past", "h");
  }

  @Test
  void stopsAtItsSizeButAlwaysTakesABatch() {
    assertThat(
            Epoch.plan(
                    AT_20,
                    List.of(barrier("h", "old", 3, 20, 25), barrier("h", "old", 4, 25, 30)),
                    0)
                .taken())
        .hasSize(1);
  }

  @Test
  void promotedStandbyCarriesOnOnlyIfItHadAllThatIsApplied() {
    Epoch complete =
        Epoch.plan(AT_20, List.of(promotedAt(20), barrier("h", "old", 3, 30, 40)), 1000);
    assertThat(complete.gap()).isEmpty();
    assertThat(complete.end().lsn()).isEqualTo(new Lsn(30));

    Epoch behind = Epoch.plan(AT_20, List.of(promotedAt(19)), 1000);
    assertThat(behind.gap())
        .hasValueSatisfying(gap -> assertThat(gap).contains("promoted at 0/13"));
  }

  @Test
  void laterRunBelowTheAppliedPositionComesFromARestoredServer() {
    Barrier restored =
        new Barrier(
            "p",
            "h",
            Timeline.first(1),
            new RunStart(new Lsn(4), 9),
            new BatchId("new", 0),
            new Lsn(3),
            new Lsn(3),
            0,
            0,
            List.of(),
            List.of(),
            List.of());
    Epoch epoch = Epoch.plan(AT_20, List.of(restored), 1000);
    assertThat(epoch.gap()).contains("The source was restored to an earlier state.");
    assertThat(epoch.end().lsn()).isEqualTo(new Lsn(3));
  }

  private static Barrier promotedAt(long fork) {
    return new Barrier(
        "p",
        "h",
        new Timeline(2, new Lsn(fork)),
        new RunStart(new Lsn(25), 9),
        new BatchId("new", 0),
        new Lsn(10),
        new Lsn(30),
        0,
        100,
        List.of(),
        List.of(),
        List.of());
  }

  private static Barrier barrier(String history, String run, long number, long from, long to) {
    return new Barrier(
        "p",
        history,
        Timeline.first(1),
        run.equals("new") ? new RunStart(new Lsn(25), 9) : AT_20.runStart(),
        new BatchId(run, number),
        new Lsn(from),
        new Lsn(to),
        0,
        100,
        List.of(),
        List.of(),
        List.of());
  }
}
