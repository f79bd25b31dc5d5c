package io.pgsluice.source.emit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.config.Problems;
import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.control.RunStart;
import io.pgsluice.control.Span;
import io.pgsluice.control.Timeline;
import io.pgsluice.metrics.Metrics;
import io.pgsluice.model.Change;
import io.pgsluice.model.Column;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.order.ResumePoint;
import io.pgsluice.wire.ControlRecords;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

class OutboxTest {
  private static final TableDefinition TABLE =
      TableDefinition.of(
          new TableName("public", "t"),
          "p.public.t",
          List.of(new Column("id", 23, -1, false)),
          List.of(0));

  private final SourceConfig config = new SourceConfig(Map.of("name", "p"), new Problems());
  private final Outbox outbox = new Outbox(config, closedMetrics());
  private final RecordWriter writer = new RecordWriter(config, outbox, InstantSource.system());

  @Test
  void barrierAndItsResumePointWaitForEveryAcknowledgement() {
    outbox.begin("r", ResumePoint.first("1", Timeline.first(1), new Lsn(10)));
    close(0, 10);
    writer.add(
        new BatchId("r", 1),
        new Change(TABLE, Op.DELETE, Row.of("1"), null, new Commit(new Lsn(15), 7, 0)));
    close(1, 20);

    List<SourceRecord> records = outbox.poll();
    assertThat(records)
        .extracting(SourceRecord::topic)
        .containsExactly("p.control", "p.control", "p.public.t", "p.public.t");
    assertThat(records).allMatch(record -> record.sourceOffset().get("lsn").equals("0/A"));
    IntStream.of(0, 1, 3).forEach(i -> acknowledge(records.get(i), 40 + i));
    assertThat(outbox.poll()).isEmpty();

    acknowledge(records.get(2), 42);
    SourceRecord record = outbox.poll().get(0);
    List<Barrier> barriers = new ArrayList<>();
    ControlRecords.read(record.value(), definition -> {}, barriers::add, report -> {});
    assertThat(barriers.get(0).spans())
        .containsExactly(new Span(TABLE.table(), "p.public.t", 0, 42, 1));
    outbox.checkpoints().advance(() -> acknowledge(record, 44));
    assertThat(outbox.poll()).allMatch(sent -> sent.sourceOffset().get("lsn").equals("0/A"));

    outbox.checkpoints().advance(() -> {});
    assertThat(outbox.poll())
        .extracting(sent -> sent.sourceOffset().get("lsn").toString())
        .containsExactly("0/14");
  }

  @Test
  void twoTombstonesOfOneKeyAreDistinctRecords() {
    IntStream.range(0, 2)
        .forEach(
            i ->
                writer.add(
                    new BatchId("r", 0),
                    new Change(
                        TABLE, Op.DELETE, Row.of("1"), null, new Commit(new Lsn(15), 7, 0))));
    writer.flush();
    assertThat(outbox.poll()).hasSize(5).doesNotHaveDuplicates();
  }

  @Test
  void recordThatATransformDroppedFailsTheTask() {
    close(0, 10);
    outbox.acknowledge(outbox.poll().get(0), null);
    assertThatThrownBy(outbox::poll).hasMessageContaining("Remove the transform");
  }

  private void close(long batch, long lsn) {
    writer.close(
        new Barrier(
            "p",
            "h",
            Timeline.first(1),
            RunStart.NONE,
            new BatchId("r", batch),
            new Lsn(10),
            new Lsn(lsn),
            0,
            0,
            List.of(),
            List.of(),
            List.of()),
        new ResumePoint("h", Timeline.first(1), "r", new Lsn(lsn), List.of(), List.of()));
  }

  private void acknowledge(SourceRecord record, long offset) {
    outbox.acknowledge(
        record, new RecordMetadata(new TopicPartition(record.topic(), 0), offset, 0, 0, 0, 0));
  }

  /** Such ones register nothing. */
  private static Metrics closedMetrics() {
    Metrics metrics = new Metrics("source", "", "");
    metrics.close();
    return metrics;
  }
}
