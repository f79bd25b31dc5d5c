package io.pgsluice.sink.epoch;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.apply.Placement;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ledger.Definitions;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.ledger.TableStates;
import io.pgsluice.sink.stage.Entries;
import io.pgsluice.sink.stage.Segment;
import io.pgsluice.sink.stage.StagedData;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies an epoch table by table. A table that turns out to have diverged stops, and the others go
 * on.
 */
final class Tables {
  private static final Logger LOG = LoggerFactory.getLogger(Tables.class);

  private final StagedData stage;
  private final TableStates states;
  private final Target target;
  private final Function<String, TableDefinition> definitions;

  Tables(SinkConfig config, StagedData stage, TableStates states, Definitions stored) {
    Session session = stage.session();
    this.stage = stage;
    this.states = states;
    this.definitions = id -> stored.find(session, id).orElseThrow();
    this.target =
        new Target(
            session,
            config,
            new Placement(session, config, states),
            new Entries(stage::payload, definitions),
            id -> stored.find(session, id));
  }

  void apply(Epoch epoch) {
    epoch
        .gap()
        .ifPresent(
            gap ->
                states
                    .all()
                    .forEach(
                        state ->
                            save(
                                state,
                                target.interrupt(
                                    state,
                                    gap
                                        + " If no read follows: "
                                        + Diverged.remedy(state.source())))));
    List<Segment> segments =
        stage.segments(epoch.batches().stream().map(batch -> batch.barrier().batch()).toList());
    Map<TableName, List<TableShare>> shares =
        TableShare.of(epoch, segments, definitions, target.config()::subscribes);
    Map<TableName, TableState> tables = new LinkedHashMap<>();
    shares.keySet().forEach(table -> tables.put(table, TableState.unknown(table)));
    states.concerning(shares.keySet()).forEach(state -> tables.put(state.source(), state));
    tables.forEach(
        (table, state) ->
            save(
                state,
                applyOrStop(state, shares.getOrDefault(table, List.of()), epoch.end().sequence())));
  }

  /**
   * After a divergence the table is stopped and its part done again, since a later read in it may
   * mend the table.
   */
  private TableState applyOrStop(TableState before, List<TableShare> shares, long lastSequence) {
    Session session = stage.session();
    TableState state = before;
    int first = 0;
    while (true) {
      int at = first;
      session.execute("savepoint before_table");
      try {
        TableEpoch table = new TableEpoch(target, state);
        for (; at < shares.size(); at++) {
          table.apply(shares.get(at));
        }
        TableState after = table.finish(lastSequence);
        session.execute("release before_table");
        return after;
      } catch (Diverged | SluiceException e) {
        boolean stoppable = state.current() || state.loading() != null;
        String reason = divergence(e, state, stoppable);
        session.execute("rollback to before_table; release before_table");
        // What the stored table lacks is mended by stopping it; lost records also spoil a read that
        // began here.
        first = stoppable ? first : Math.min(at + 1, shares.size());
        state = target.interrupt(state, reason);
      }
    }
  }

  private static String divergence(RuntimeException e, TableState state, boolean stoppable) {
    if (!(e instanceof SluiceException failure)) {
      return String.valueOf(e.getMessage());
    }
    if (stoppable && failure.hasState("42P01", "3F000")) {
      return "Its table on the target is gone: "
          + failure.reason()
          + ". "
          + Diverged.remedy(state.source());
    }
    throw failure.during(
        "Cannot apply changes of "
            + state.source()
            + ". Mend the target and restart the task; nothing is lost");
  }

  private void save(TableState before, TableState after) {
    if (after.equals(before)) {
      return;
    }
    states.save(after);
    if (after.reason() != null && !after.reason().equals(before.reason())) {
      if (after.live() != null || before.loading() != null || after.loading() != null) {
        LOG.warn("Table {} waits. {}", after.source(), after.reason());
      } else {
        LOG.info("Table {} waits. {}", after.source(), after.reason());
      }
    }
  }
}
