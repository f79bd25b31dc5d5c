package io.pgsluice.sink.mirror;

import io.pgsluice.model.Change;
import io.pgsluice.model.Op;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.apply.Pins;
import io.pgsluice.sink.apply.TableWriter;
import io.pgsluice.sink.layout.Planner;
import io.pgsluice.sink.stage.Entry;
import java.util.function.UnaryOperator;

/** Applies one definition's changes to a mirror's table, a bounded slice at a time. */
public final class MirrorWriter implements TableWriter {
  private static final long SLICE_WEIGHT = 8 << 20;

  private final Session session;
  private final MirrorTable table;
  private final boolean whole;
  private final UnaryOperator<Change> fitter;
  private final Gathered gathered;
  private final Pins pins = new Pins();
  private String run = "";
  private boolean any;

  /** Unless it is {@code whole}, the table may lack a row that a change is of. */
  public MirrorWriter(Session session, MirrorTable table, boolean whole) {
    table.requireFit(false);
    this.session = session;
    this.table = table;
    // A partition's rows arrive some time after it is attached, and its changes at once.
    this.whole = whole && !table.traits().partitioned();
    this.fitter = table.fitter();
    this.gathered = table.sent().keyed() ? new KeyedRows(table) : new KeylessRows(table);
  }

  @Override
  public void write(Entry entry, long sequence) {
    // Another run may have the other record format, which spells a float differently.
    if (entry.op() == Op.TRUNCATE || !run.equals(entry.segment().batch().run())) {
      flush();
      run = entry.segment().batch().run();
    }
    if (entry.op() == Op.TRUNCATE) {
      table.write(session, actor -> actor.update("delete from " + table.traits().fromSql()));
      return;
    }
    gathered.add(fitter.apply(entry.change()), sequence);
    any = true;
    if (!pins.add(entry) || gathered.weight() >= SLICE_WEIGHT) {
      flush();
    }
  }

  @Override
  public void flush() {
    if (!any) {
      return;
    }
    any = false;
    pins.clear();
    table.write(
        session,
        actor -> {
          boolean found =
              (table.indexed() || !table.sent().keyed())
                  ? gathered.write(actor)
                  : Planner.scanning(session, () -> gathered.write(actor));
          if (!found && whole) {
            throw new Diverged(
                table.sent().table(),
                "The source changed a row that " + table.traits().name() + " does not have.");
          }
        });
  }
}
