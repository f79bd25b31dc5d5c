package io.pgsluice.source.ddl;

import io.pgsluice.catalog.Description;
import io.pgsluice.control.Barrier;
import io.pgsluice.control.BatchId;
import io.pgsluice.control.SequenceValue;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.order.Output;
import io.pgsluice.source.order.ResumePoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Adds to the batches what a mirror needs: descriptions as far as they are selected, and the
 * sequences' values.
 *
 * <p><b>Sequences are never behind:</b> they are read after a batch's last row, and go in its
 * barrier.
 */
public final class MirrorOutput implements Output {
  private static final int DESCRIPTION = 3;
  private static final int REST_PER_READ = 20;
  private static final long THOROUGH_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** Values are repeated, so that retention leaves no sequence without one. */
  private static final long REPEAT_NANOS = TimeUnit.MINUTES.toNanos(10);

  private final SourceConfig config;
  private final SessionHolder source;
  private final Output out;
  private final Map<Long, SequenceValue> sent = new HashMap<>();
  private long repeatedNanos = System.nanoTime();
  private long thoroughNanos = System.nanoTime() - THOROUGH_NANOS;
  private long readNanos;
  private boolean described;

  public MirrorOutput(SourceConfig config, SessionHolder source, Output out) {
    this.config = config;
    this.source = source;
    this.out = out;
  }

  @Override
  public void define(TableDefinition definition) {
    out.define(definition);
  }

  @Override
  public void add(BatchId batch, Change change) {
    if (!change.definition().table().equals(Description.TABLE)) {
      out.add(batch, change);
    } else if (change.op() == Op.READ || change.op() == Op.CREATE) {
      // Deletes only tidy the table.
      @Nullable String[] cells = change.newRow().copyOfCells();
      String json = cells[DESCRIPTION];
      cells[DESCRIPTION] = json == null ? null : new Disclosure(config).of(json);
      out.add(batch, change.withAfter(Row.of(cells)));
      described = true;
    }
  }

  @Override
  public long leastBatchMillis() {
    return Math.min(1000, TimeUnit.NANOSECONDS.toMillis(readNanos * REST_PER_READ));
  }

  @Override
  public void close(Barrier barrier, ResumePoint resumePoint) {
    out.close(config.capture().schema() ? barrier.with(moved(barrier)) : barrier, resumePoint);
  }

  private List<SequenceValue> moved(Barrier barrier) {
    long started = System.nanoTime();
    if (started - repeatedNanos > REPEAT_NANOS
        || barrier.reads().stream()
            .anyMatch(step -> step.last() && step.table().equals(Description.TABLE))) {
      sent.clear();
      repeatedNanos = started;
    }
    boolean thorough = described || sent.isEmpty() || started - thoroughNanos > THOROUGH_NANOS;
    List<SequenceValue> values;
    try {
      values =
          source
              .get()
              .query(
                  "select * from pgsluice.sequence_values(?)",
                  row -> new SequenceValue(row.getLong(1), row.getLong(2), row.getBoolean(3)),
                  thorough);
    } catch (SluiceException e) {
      throw e.catalogMoved()
          ? SluiceException.retriable("Cannot read the sequences: " + e.reason())
          : e;
    }
    readNanos = System.nanoTime() - started;
    thoroughNanos = thorough ? started : thoroughNanos;
    described = false;
    return values.stream().filter(value -> !value.equals(sent.put(value.oid(), value))).toList();
  }
}
