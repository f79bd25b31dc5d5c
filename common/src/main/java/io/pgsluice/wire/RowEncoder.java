package io.pgsluice.wire;

import io.pgsluice.model.Row;
import org.apache.kafka.connect.data.SchemaAndValue;

/** Writes the keys and values of one table definition's row records. */
public interface RowEncoder {
  /** Only for a keyed table. */
  SchemaAndValue key(Row row);

  /** All nulls, which no row's key is: a compacted topic takes no record without a key. */
  SchemaAndValue truncationKey();

  SchemaAndValue value(Envelope envelope);
}
