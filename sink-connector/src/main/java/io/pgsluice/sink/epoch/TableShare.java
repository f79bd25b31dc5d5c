package io.pgsluice.sink.epoch;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.control.Notice;
import io.pgsluice.control.ReadStep;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.stage.Segment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one batch holds for one table. */
final class TableShare {
  final Epoch.Batch batch;
  final List<Segment> segments = new ArrayList<>();
  long records;
  boolean subscribed = true;
  @Nullable ReadStep step;
  @Nullable Notice notice;

  private TableShare(Epoch.Batch batch) {
    this.batch = batch;
  }

  /** Each table's shares of an epoch, in order. */
  static Map<TableName, List<TableShare>> of(
      Epoch epoch,
      List<Segment> segments,
      Function<String, TableDefinition> definitions,
      Predicate<String> subscription) {
    Map<BatchId, List<Segment>> byBatch =
        segments.stream().collect(Collectors.groupingBy(Segment::batch));
    Map<TableName, List<TableShare>> byTable = new LinkedHashMap<>();
    for (Epoch.Batch batch : epoch.batches()) {
      Map<TableName, TableShare> shares = new LinkedHashMap<>();
      BiFunction<TableName, String, TableShare> share =
          (table, topic) -> {
            TableShare found = shares.computeIfAbsent(table, name -> new TableShare(batch));
            found.subscribed &= subscription.test(topic);
            return found;
          };
      Barrier barrier = batch.barrier();
      barrier
          .notices()
          .forEach(notice -> share.apply(notice.table(), notice.topic()).notice = notice);
      barrier.reads().forEach(step -> share.apply(step.table(), step.topic()).step = step);
      barrier
          .spans()
          .forEach(span -> share.apply(span.table(), span.topic()).records += span.records());
      for (Segment segment : byBatch.getOrDefault(barrier.batch(), List.of())) {
        share
            .apply(definitions.apply(segment.definition()).table(), segment.partition().topic())
            .segments
            .add(segment);
      }
      shares.forEach(
          (table, found) -> byTable.computeIfAbsent(table, name -> new ArrayList<>()).add(found));
    }
    return byTable;
  }
}
