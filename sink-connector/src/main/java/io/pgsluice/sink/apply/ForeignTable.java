package io.pgsluice.sink.apply;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.Sync;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Key;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.Definitions;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.stage.Entry;
import io.pgsluice.sink.stage.ForeignRole;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Fits each foreign record to its table, and hands it to the writer that any other change would
 * get.
 */
public final class ForeignTable implements ForeignWriter {
  private final Session session;
  private final SinkConfig config;
  private final ForeignLayout layout;
  private final Optional<DeadLetters> deadLetters;
  private final Predicate<String> inOrder;
  private final Map<String, ForeignLayout.Fit> fits = new HashMap<>();
  private TableState state;
  private @Nullable TargetTable table;
  private @Nullable TableWriter writer;
  private TableState.@Nullable Moving moving;

  /** {@code inOrder} tells the topics that have one partition. */
  public ForeignTable(
      Session session,
      SinkConfig config,
      Placement placement,
      Optional<DeadLetters> deadLetters,
      TableState state,
      Function<String, TableDefinition> definitions,
      Predicate<String> inOrder) {
    this.session = session;
    this.config = config;
    this.layout = new ForeignLayout(session, config, placement);
    this.deadLetters = deadLetters;
    this.inOrder = inOrder;
    this.state = state;
    TableState.Live live = state.live();
    this.table = live == null ? null : TargetTable.of(live, definitions.apply(live.definition()));
    this.moving = live == null ? null : live.moving();
  }

  /** It may use the three sequences below this one too. */
  @Override
  public void write(Entry entry, long sequence) {
    ForeignRole role = ForeignRole.of(entry);
    String topic = entry.segment().partition().topic();
    if ((role == ForeignRole.TOMBSTONE || entry.op() == Op.TRUNCATE)
        && fits.isEmpty()
        && !layout.exists(state, table)) {
      return;
    }
    if (entry.op() == Op.TRUNCATE && table == null && inOrder.test(topic)) {
      truncateTakenOver(entry, sequence);
      return;
    }
    ForeignLayout.Fit fit = fit(entry);
    TableDefinition definition = fit.table().definition();
    Change change = fit.apply(entry.received());
    Key movedFrom = moving != null && moving.topic().equals(topic) ? moving.oldKey() : null;
    Optional<String> misfit =
        misfit(entry, change, fit, role == ForeignRole.NEW_KEY && movedFrom != null);
    if (misfit.isEmpty() && role == ForeignRole.NEW_KEY && movedFrom != null) {
      writer()
          .write(
              entry.as(
                  new Change(
                      definition,
                      Op.UPDATE,
                      definition.rowOf(movedFrom),
                      change.after(),
                      change.commit())),
              sequence - 1);
      // The target may reject the new row.
      if (!movedFrom.equals(change.newKey())) {
        deleteMoving(entry, definition, sequence);
      }
      moving = null;
      return;
    }
    // The new row may need the old one's unchanged cells.
    boolean begins =
        misfit.isEmpty()
            && role == ForeignRole.OLD_KEY
            && change.op() == Op.DELETE
            && definition.keyed()
            && inOrder.test(topic);
    if (!(begins && change.oldKey().equals(movedFrom))) {
      deleteMoving(entry, definition, sequence - 2);
    }
    if (begins) {
      moving = new TableState.Moving(topic, change.oldKey());
    } else if (misfit.isPresent()) {
      // Earlier records come first, with their own errors.
      flush();
      new Refusal(session, fit.table(), deadLetters).refuse(entry, misfit.get());
    } else {
      writer().write(entry.as(change), sequence);
    }
  }

  private void deleteMoving(Entry carrier, TableDefinition definition, long sequence) {
    if (moving != null) {
      writer()
          .write(
              carrier.as(
                  new Change(
                      definition,
                      Op.DELETE,
                      definition.rowOf(moving.oldKey()),
                      null,
                      carrier.commit())),
              sequence);
      moving = null;
    }
  }

  /** A truncation has no key, so it cannot say how the table is to be written. */
  private void truncateTakenOver(Entry entry, long sequence) {
    TargetTable bare = layout.bare(state);
    TableWriter once =
        LiveWriters.of(session, bare, config.softDeletes(state.source()), false, Optional.empty());
    once.write(entry, sequence);
    once.flush();
  }

  @Override
  public void flush() {
    if (writer != null) {
      writer.flush();
    }
  }

  @Override
  public TableState state() {
    return table == null
        ? state
        : state.withLive(
            new TableState.Live(
                table.name(),
                table.columns(),
                table.definition().id(),
                table.appended(),
                Sync.CHANGES_ONLY,
                moving));
  }

  private ForeignLayout.Fit fit(Entry entry) {
    ForeignLayout.Fit fit = fits.get(entry.definition().id());
    if (fit == null) {
      flush();
      try {
        fit = layout.fit(state, table, entry.definition());
      } catch (SluiceException e) {
        throw e.retriable() ? e : e.during(entry.segment().partition().cannotTake(entry.offset()));
      }
      if (!fit.table().equals(table)) {
        Definitions.store(session, fit.table().definition());
        fits.clear();
        writer = null;
        table = fit.table();
      }
      fits.put(entry.definition().id(), fit);
    }
    return fit;
  }

  private Optional<String> misfit(
      Entry entry, Change change, ForeignLayout.Fit fit, boolean moved) {
    if (change.op() == Op.TRUNCATE) {
      return inOrder.test(entry.segment().partition().topic())
          ? Optional.empty()
          : Optional.of(
              "it is a truncation, and there is no telling which records of the topic's other"
                  + " partitions came before it");
    }
    for (Map.Entry<Integer, String> clash : fit.clashes().entrySet()) {
      Change received = entry.received();
      Row sent = received.after() == null ? received.oldRow() : received.newRow();
      // A tombstone's key may be a string for a column of numbers.
      if (!sent.isNull(clash.getKey()) && ForeignRole.of(entry) != ForeignRole.TOMBSTONE) {
        return Optional.of(clash.getValue());
      }
    }
    Row row = change.after() == null ? change.oldRow() : change.newRow();
    TableDefinition definition = change.definition();
    for (int column : definition.key()) {
      if (row.isNull(column) || (change.before() != null && change.oldRow().isNull(column))) {
        return Optional.of(
            "it lacks the field "
                + definition.columns().get(column).name()
                + ", which is in the key of "
                + fit.table().name());
      }
    }
    if (fit.otherKey().isPresent()) {
      return fit.otherKey();
    }
    boolean findsItsRow = definition.keyed() && (change.op() == Op.UPDATE || moved);
    return row.partial() && !findsItsRow
        ? Optional.of(
            "field "
                + definition.columns().get(row.unchangedColumns().nextSetBit(0)).name()
                + " is a placeholder, and no earlier row is known to have its value. Give the"
                + " source's table REPLICA IDENTITY FULL")
        : Optional.empty();
  }

  private TableWriter writer() {
    if (writer == null) {
      TargetTable target = requireNonNull(table);
      writer =
          LiveWriters.of(
              session,
              target,
              config.softDeletes(state.source()),
              false,
              Optional.of(new Refusal(session, target, deadLetters)));
    }
    return writer;
  }
}
