package io.pgsluice.wire;

import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Json;
import io.pgsluice.model.Key;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.RowBuilder;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.type.ValueCodec;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the record values of one table definition back into changes, with or without schemas. */
public final class RowDecoder {
  private static final int MOST_EXPECTED_BYTES = 4096;

  private final TableDefinition definition;
  private final List<String> fields;
  private final List<ValueCodec> codecs;
  private int expectedBytes;

  public RowDecoder(TableDefinition definition) {
    this.definition = definition;
    this.fields = AvroNames.fields(definition);
    this.codecs = ValueCodec.of(definition);
  }

  public TableDefinition definition() {
    return definition;
  }

  /** Empty if the value is not a row record of ours. */
  public static Optional<Stamp> stamp(Object value) {
    return Fields.get(value, RowSchemas.STAMP) instanceof String text
        ? Optional.of(Stamp.parse(text))
        : Optional.empty();
  }

  public static String prefix(Object value) {
    return Fields.require(Fields.require(value, RowSchemas.SOURCE), RowSchemas.PREFIX).toString();
  }

  /**
   * A key change comes back as one update: its create gives all of it, and its delete nothing. Nor
   * does the truncation that begins a read give anything.
   */
  public Optional<Change> decode(Object value) {
    Notes notes =
        Fields.get(value, RowSchemas.NOTES) instanceof String json
            ? Json.read(json, Notes.class)
            : Notes.NONE;
    if (notes.newKey() != null) {
      return Optional.empty();
    }
    Op op = Op.of(((String) Fields.require(value, RowSchemas.OP)).charAt(0));
    Row before = row(Fields.get(value, RowSchemas.BEFORE), notes.before(), null);
    Row after =
        op == Op.DELETE || op == Op.TRUNCATE
            ? null
            : row(Fields.require(value, RowSchemas.AFTER), notes.after(), notes.unchanged());
    if (notes.oldKey() != null) {
      op = Op.UPDATE;
      before = definition.rowOf(asReceived(notes.oldKey()));
    }
    Object source = Fields.require(value, RowSchemas.SOURCE);
    if (op == Op.TRUNCATE
        && Fields.has(source, RowSchemas.XID)
        && Fields.get(source, RowSchemas.XID) == null) {
      return Optional.empty();
    }
    Lsn lsn = new Lsn(((Number) Fields.require(source, RowSchemas.LSN)).longValue());
    long xid = op == Op.READ ? 0 : ((Number) Fields.require(source, RowSchemas.XID)).longValue();
    return Optional.of(new Change(definition, op, before, after, new Commit(lsn, xid, 0)));
  }

  private Key asReceived(Key key) {
    return new Key(
        IntStream.range(0, key.cells().size())
            .mapToObj(i -> codecs.get(definition.key().get(i)).canonical(key.cells().get(i)))
            .toList());
  }

  private @Nullable Row row(
      @Nullable Object row, @Nullable Map<String, String> exact, @Nullable List<String> unchanged) {
    if (row == null) {
      return null;
    }
    RowBuilder cells = new RowBuilder(expectedBytes);
    BitSet left = new BitSet(0);
    for (int i = 0; i < fields.size(); i++) {
      String field = fields.get(i);
      Object value = Fields.get(row, field);
      if (unchanged != null && unchanged.contains(field)) {
        left.set(i);
        cells.add(null);
      } else if (exact != null && exact.containsKey(field)) {
        cells.add(exact.get(field));
      } else if (value != null) {
        cells.add(codecs.get(i).toText(value));
      } else if (Fields.has(row, field)) {
        cells.add(null);
      } else {
        throw Fields.missing(field);
      }
    }
    Row built = cells.build().withUnchanged(left);
    expectedBytes = Math.min(MOST_EXPECTED_BYTES, built.lineLength() + 32);
    return built;
  }
}
