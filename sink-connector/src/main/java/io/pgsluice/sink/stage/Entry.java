package io.pgsluice.sink.stage;

import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Op;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.wire.PackedChange;
import org.jspecify.annotations.Nullable;

/**
 * One change within a segment.
 *
 * @param recast what is written in place of the change, where that differs
 */
public record Entry(
    Segment segment, TableDefinition definition, PackedChange packed, @Nullable Change recast) {
  public long sequence() {
    return packed.sequence();
  }

  /** That of the record that brought it. */
  public long offset() {
    return segment.firstOffset() + packed.offset();
  }

  /** No other change has it, and it leads back to the record. */
  public String id() {
    return segment.foreign()
        ? segment.partition().topic() + ":" + segment.partition().number() + ":" + offset()
        : segment.batch().run() + ":" + segment.batch().number() + ":" + sequence();
  }

  public boolean inert() {
    return packed.inert();
  }

  public Op op() {
    return recast == null ? packed.op() : recast.op();
  }

  public Commit commit() {
    return packed.commit();
  }

  public Change change() {
    return recast == null ? received() : recast;
  }

  public Change received() {
    return packed.change(definition);
  }

  public Entry as(Change change) {
    return new Entry(segment, definition, packed, change);
  }
}
