package io.pgsluice.sink.run;

import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.epoch.ForeignEpochs;
import io.pgsluice.sink.ledger.Fence;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.stage.Offsets;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.StagedData;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Carries a change through Connect's offset endpoints over to the target, whose offsets are the
 * ones that count.
 */
public final class OffsetChanges {
  private OffsetChanges() {}

  /**
   * Has the staged records of foreign topics read from Kafka again, since the settings that mend a
   * failure may decode them otherwise.
   */
  public static void unstageForeign(Session session, String sink) {
    session.transaction(
        () -> {
          Position position = new Fence(session, sink, ForeignEpochs.PREFIX).lock();
          StagedData stage = new StagedData(session, sink);
          new Offsets(session, sink).move(stage.lowestStaged(stage.foreignPartitions()));
          return position;
        });
  }

  /** With no offset given it is a reset: all that Kafka still holds is applied again. */
  public static void apply(SinkConfig config, Map<Partition, Optional<Long>> offsets) {
    try (SessionHolder target = TargetSessions.holder(config)) {
      Session session = target.get();
      session.transaction(
          () -> {
            List<Fence> fences = Fence.all(session, config.name());
            if (offsets.values().stream().allMatch(Optional::isEmpty)) {
              fences.forEach(fence -> fence.advance(fence.lock().reset(), 0));
              new Offsets(session, config.name()).clear();
            } else {
              fences.forEach(Fence::lock);
              new Offsets(session, config.name())
                  .move(
                      offsets.entrySet().stream()
                          .collect(
                              Collectors.toMap(
                                  Map.Entry::getKey, entry -> entry.getValue().orElse(0L))));
            }
            return true;
          });
    }
  }
}
