package io.pgsluice.sink.apply;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Row;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.stage.Entry;
import io.pgsluice.sink.stage.Partition;
import io.pgsluice.sink.stage.Segment;
import io.pgsluice.wire.Stamp;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Fails the task with the place of a foreign record that the target rejects, and the field if one
 * is to blame.
 */
record Refusal(Session session, TargetTable table, Optional<DeadLetters> deadLetters)
    implements DeadLetters {
  @Override
  public void add(
      Change change, Stamp stamp, Partition partition, long offset, RuntimeException cause) {
    refuse(change, stamp, partition, offset, field(change).orElse("") + cause.getMessage());
  }

  void refuse(Entry entry, String reason) {
    Segment segment = entry.segment();
    refuse(
        entry.received(),
        new Stamp(segment.definition(), segment.batch(), entry.sequence()),
        segment.partition(),
        entry.offset(),
        reason);
  }

  @Override
  public long count() {
    return deadLetters.map(DeadLetters::count).orElse(0L);
  }

  @Override
  public void flush() {
    deadLetters.ifPresent(DeadLetters::flush);
  }

  private void refuse(Change change, Stamp stamp, Partition partition, long offset, String reason) {
    deadLetters
        .orElseThrow(
            () ->
                SluiceException.fatal(
                    partition.cannotTake(offset)
                        + ": "
                        + reason
                        + ". Mend the cause and restart the task, or set a dead-letter topic;"
                        + " nothing is lost"))
        .add(change, stamp, partition, offset, SluiceException.fatal(reason));
  }

  private Optional<String> field(Change change) {
    Row row = change.after() == null ? change.before() : change.after();
    List<String> fields = change.definition().columnNames();
    for (int i = 0; row != null && i < fields.size(); i++) {
      int column = table.definition().columnNames().indexOf(fields.get(i));
      if (column >= 0 && !row.isNull(i) && !takes(column, row.cell(i))) {
        return Optional.of(
            "field "
                + fields.get(i)
                + " does not fit column "
                + table.columns().get(column)
                + " of "
                + table.name()
                + ": ");
      }
    }
    return Optional.empty();
  }

  /** A record of the table's own type applies each column's length and precision too. */
  private boolean takes(int column, @Nullable String text) {
    try {
      session.savepoint(
          () ->
              session.test(
                  "select json_populate_record(null::"
                      + table.sql()
                      + ", json_build_object(?::text, ?::text::"
                      + table.castSql(column)
                      + "::text)) is null",
                  table.columns().get(column),
                  text));
      return true;
    } catch (SluiceException e) {
      if (!e.badRow()) {
        throw e;
      }
      return false;
    }
  }
}
