package io.pgsluice.sink.apply;

import io.pgsluice.model.Digest;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.type.ValueCodec;
import java.util.List;

/** The hash by which a keyless row is found. */
final class RowHash {
  private final TableDefinition definition;
  private final List<ValueCodec> codecs;

  RowHash(TableDefinition definition) {
    this.definition = definition;
    this.codecs = ValueCodec.of(definition);
  }

  String of(Row row) {
    Row identity = definition.identityOf(row);
    StringBuilder text = new StringBuilder(definition.id());
    for (int i = 0; i < row.size(); i++) {
      String cell = identity.cell(i);
      // Row records spell floats their own way, and a table can get both formats.
      cell = cell == null ? null : codecs.get(i).canonical(cell);
      text.append(cell == null ? -1 : cell.length()).append(':').append(cell == null ? "" : cell);
    }
    return Digest.of(text.toString(), 32);
  }
}
