package io.pgsluice.sink.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.control.BatchId;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.stage.Entry;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.Segment;
import io.pgsluice.wire.PackedChange;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PinsTest {
  private final Pins pins = new Pins();

  @Test
  void smallEntriesCountForTheSegmentsThatTheyHold() {
    assertThat(IntStream.range(0, 8).mapToObj(i -> pins.add(entryIn(new byte[1 << 20]))))
        .containsExactly(true, true, true, true, true, true, true, false);
    pins.clear();
    assertThat(pins.add(entryIn(new byte[1 << 20]))).isTrue();
  }

  @Test
  void segmentCountsOnce() {
    byte[] payload = new byte[1 << 20];
    assertThat(IntStream.range(0, 100)).allMatch(i -> pins.add(entryIn(payload)));
  }

  /** Zeros are a change that changes nothing. */
  private static Entry entryIn(byte[] payload) {
    TableDefinition table =
        TableDefinition.of(new TableName("public", "t"), "t", List.of(), List.of());
    return new Entry(
        new Segment(new Partition("t", 0), 0, new BatchId("r", 0), table.id()),
        table,
        new PackedChange(ByteBuffer.wrap(payload)),
        null);
  }
}
