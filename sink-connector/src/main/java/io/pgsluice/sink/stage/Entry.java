package io.pgsluice.sink.stage;

import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Op;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.wire.PackedChange;

/** One change within a segment. */
public record Entry(Segment segment, TableDefinition definition, PackedChange packed) {
  public long sequence() {
    return packed.sequence();
  }

  /** That of the record that brought it. */
  public long offset() {
    return segment.firstOffset() + packed.offset();
  }

  public boolean inert() {
    return packed.inert();
  }

  public Op op() {
    return packed.op();
  }

  public Commit commit() {
    return packed.commit();
  }

  public Change change() {
    return packed.change(definition);
  }
}
