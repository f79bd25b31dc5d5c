package io.pgsluice.sink.epoch;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ledger.Position;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Segment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies an epoch table by table. A table that turns out to have diverged stops, and the others go
 * on.
 */
record Tables(SinkConfig config, Target target) {
  private static final Logger LOG = LoggerFactory.getLogger(Tables.class);

  void apply(Epoch epoch) {
    Books books = target.books();
    epoch.gap().ifPresent(this::stopAll);
    List<Segment> segments =
        books.segments(epoch.batches().stream().map(batch -> batch.barrier().batch()).toList());
    Map<TableName, List<TableShare>> shares =
        TableShare.of(epoch, segments, target::definition, config::subscribes);
    Map<TableName, TableState> tables = new LinkedHashMap<>();
    shares.keySet().forEach(table -> tables.put(table, TableState.unknown(table)));
    books.states(shares.keySet()).forEach(state -> tables.put(state.source(), state));
    tables.forEach(
        (table, state) ->
            save(state, applyOrStop(state, shares.getOrDefault(table, List.of()), epoch.end())));
  }

  private void stopAll(String gap) {
    for (TableState state : target.books().states()) {
      save(
          state,
          target.interrupt(state, gap + " If no read follows: " + Diverged.remedy(state.source())));
    }
  }

  /**
   * After a divergence the table is stopped and its part done again, since a later read in it may
   * mend the table.
   */
  private TableState applyOrStop(TableState before, List<TableShare> shares, Position end) {
    TableState state = before;
    List<TableShare> left = shares;
    while (true) {
      TableEpoch table = new TableEpoch(target, state);
      List<TableShare> tried = left;
      try {
        return target.tables().attempt(() -> table.apply(tried, end));
      } catch (Diverged e) {
        // With nothing to stop, it was a read that began in this epoch that lost records.
        left = state.takesChanges() ? left : left.subList(table.sharesBegun(), left.size());
        state = target.interrupt(state, String.valueOf(e.getMessage()));
      } catch (SluiceException e) {
        if (!state.takesChanges() || !e.hasState("42P01", "3F000")) {
          throw e.during(
              "Cannot apply changes of "
                  + state.source()
                  + (e.retriable()
                      ? ""
                      : ". Mend the cause and restart the task; nothing is lost"));
        }
        state =
            target.interrupt(
                state,
                "Its table on the target is gone: "
                    + e.reason()
                    + ". "
                    + Diverged.remedy(state.source()));
      }
    }
  }

  private void save(TableState before, TableState after) {
    if (after.equals(before)) {
      return;
    }
    target.books().save(after);
    if (after.reason() != null && !after.reason().equals(before.reason())) {
      if (after.live() != null || before.loading() != null || after.loading() != null) {
        LOG.warn("Table {} waits. {}", after.source(), after.reason());
      } else {
        LOG.info("Table {} waits. {}", after.source(), after.reason());
      }
    }
  }
}
