package io.pgsluice.wire;

import io.pgsluice.control.BatchId;
import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.RowBuilder;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.type.ValueCodec;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a row record straight from its bytes, if they are laid out as {@link JsonEncoder} does it
 * and hold no notes. It gives what {@link RowDecoder} would, which takes all other records. For one
 * thread.
 */
public final class JsonShortcut {
  /** A record's change, and its place. */
  public record Stamped(Stamp stamp, Change change) {}

  /** What lies between the rows and the sequence. Neighbouring records mostly share it. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Tail(byte[] bytes, Op op, Commit commit, BatchId batch) {}

  private static final byte[] ENDING =
      new ByteSink().put('"').put(JsonNames.NOTES).put("null}").toArray();

  private final TableDefinition definition;
  private final ValueCodec[] codecs;
  private final byte[][] names;
  private final byte[] origin;
  private final byte[] stampStart;
  private @Nullable Tail tail;

  public JsonShortcut(String prefix, TableDefinition definition) {
    Columns columns = Columns.of(definition);
    this.definition = definition;
    this.codecs = columns.codecs().toArray(ValueCodec[]::new);
    this.names = JsonNames.of(columns.fields().stream());
    this.origin = JsonNames.origin(prefix, definition.table());
    this.stampStart =
        new ByteSink().put(JsonNames.STAMP).put('"').put(Stamp.start(definition.id())).toArray();
  }

  public boolean reads(String definitionId) {
    return definition.id().equals(definitionId);
  }

  public Optional<Stamped> read(byte[] record) {
    int end = record.length - ENDING.length;
    if (end < 0 || !Arrays.equals(record, end, record.length, ENDING, 0, ENDING.length)) {
      return Optional.empty();
    }
    try {
      return Optional.ofNullable(read(record, end));
    } catch (RuntimeException misfit) {
      // It may be of another definition, with the same names. If not, the long way tells what is
      // wrong.
      return Optional.empty();
    }
  }

  private @Nullable Stamped read(byte[] record, int end) {
    JsonScanner json = new JsonScanner(record);
    @Nullable Row[] rows = new Row[2];
    for (int i = 0; i < rows.length; i++) {
      if (!json.skip(i == 0 ? JsonNames.BEFORE : JsonNames.AFTER)) {
        return null;
      }
      if (!json.skipNull()) {
        rows[i] = row(json, record.length - json.position());
        if (rows[i] == null) {
          return null;
        }
      }
    }
    if (tail == null || !json.skip(tail.bytes())) {
      tail = tail(json, record);
    }
    long sequence = json.number();
    if (tail == null
        || sequence == JsonScanner.NO_NUMBER
        || json.position() != end
        || (rows[1] == null) != (tail.op() == Op.DELETE || tail.op() == Op.TRUNCATE)) {
      return null;
    }
    return new Stamped(
        new Stamp(definition.id(), tail.batch(), sequence),
        new Change(definition, tail.op(), rows[0], rows[1], tail.commit()));
  }

  private @Nullable Row row(JsonScanner json, int expectedBytes) {
    RowBuilder row = new RowBuilder(expectedBytes);
    for (int i = 0; i < names.length; i++) {
      if (!json.skip(names[i])) {
        return null;
      }
      if (json.skipNull()) {
        row.add(null);
      } else if (!json.cell(codecs[i], row)) {
        return null;
      }
    }
    return json.skip('}') ? row.build() : null;
  }

  private @Nullable Tail tail(JsonScanner json, byte[] record) {
    int start = json.position();
    if (!json.skip(origin)
        || number(json, JsonNames.COMMIT_MILLIS) < 0
        || !json.skip(JsonNames.XID)) {
      return null;
    }
    long xid = json.skipNull() ? JsonScanner.NO_NUMBER : json.number();
    long lsn = number(json, JsonNames.LSN);
    if (lsn < 0 || !json.skip('}') || !json.skip(JsonNames.OP) || !json.skip('"')) {
      return null;
    }
    Op op = Op.of(json.until('"', '\\').charAt(0));
    if ((xid < 0 && op != Op.READ)
        || !json.skip('"')
        || number(json, JsonNames.SENT_MILLIS) < 0
        || !json.skip(stampStart)) {
      return null;
    }
    String run = json.until(':', '\\');
    long batch = json.skip(':') ? json.number() : JsonScanner.NO_NUMBER;
    return batch < 0 || !json.skip(':')
        ? null
        : new Tail(
            Arrays.copyOfRange(record, start, json.position()),
            op,
            new Commit(new Lsn(lsn), op == Op.READ ? 0 : xid, 0),
            new BatchId(run, batch));
  }

  private static long number(JsonScanner json, byte[] name) {
    return json.skip(name) ? json.number() : JsonScanner.NO_NUMBER;
  }
}
