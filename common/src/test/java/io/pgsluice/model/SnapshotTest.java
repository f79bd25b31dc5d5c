package io.pgsluice.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SnapshotTest {
  @Test
  void placesShortTransactionIdsAcrossAWraparound() {
    long wrap = 1L << 32;
    Snapshot snapshot =
        Snapshot.parse((wrap - 2) + ":" + (wrap + 10) + ":" + (wrap - 2) + "," + (wrap + 5));
    assertThat(LongStream.of(wrap - 3, wrap - 2, wrap - 1, 4, 5, 9, 10, 11).filter(snapshot::sees))
        .containsExactly(wrap - 3, wrap - 1, 4L, 9L);
  }
}
