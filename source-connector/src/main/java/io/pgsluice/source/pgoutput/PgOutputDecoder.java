package io.pgsluice.source.pgoutput;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.RowBuilder;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.source.table.SourceTable;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes version 1 of the pgoutput protocol, with text values. A function of the bytes and the
 * known tables alone.
 */
public final class PgOutputDecoder {
  private static final long POSTGRES_EPOCH_MILLIS = 946_684_800_000L;

  private final Map<Long, Relation> relations = new HashMap<>();
  private final Map<Long, Optional<Binding>> bindings = new HashMap<>();
  private final Map<Long, SourceTable> tables = new HashMap<>();
  private @Nullable Commit open;

  /** Sets the tables whose changes are wanted. */
  public void follow(List<SourceTable> selected) {
    tables.clear();
    bindings.clear();
    selected.stream()
        .filter(table -> table.followsLog() && table.problem() == null)
        .forEach(table -> tables.put(table.catalog().oid(), table));
  }

  public boolean inTransaction() {
    return open != null;
  }

  public void decode(ByteBuffer message, Consumer<LogEvent> out) {
    try {
      switch (message.get()) {
        case 'B' -> begin(message);
        case 'C' -> commit(message, out);
        case 'R' -> relation(message);
        case 'I' -> row(Op.CREATE, message, out);
        case 'U' -> row(Op.UPDATE, message, out);
        case 'D' -> row(Op.DELETE, message, out);
        case 'T' -> truncate(message, out);
        case 'O', 'Y' -> {} // Origins and type names change no row.
        default -> throw damaged();
      }
    } catch (BufferUnderflowException e) {
      throw damaged();
    }
  }

  private void begin(ByteBuffer message) {
    Lsn lsn = new Lsn(message.getLong());
    long millis = epochMillis(message);
    long xid = unsigned(message);
    require(open == null && !message.hasRemaining());
    open = new Commit(lsn, xid, millis);
  }

  private void commit(ByteBuffer message, Consumer<LogEvent> out) {
    message.get(); // Flags.
    Lsn lsn = new Lsn(message.getLong());
    Lsn end = new Lsn(message.getLong());
    long millis = epochMillis(message);
    require(transaction().lsn().equals(lsn) && !end.before(lsn) && !message.hasRemaining());
    open = null;
    out.accept(new LogEvent.Reached(end, millis));
  }

  private void relation(ByteBuffer message) {
    long oid = unsigned(message);
    name(message); // The schema and the table: changes follow the OID through a rename.
    name(message);
    byte identity = message.get();
    int count = message.getShort();
    require("dnfi".indexOf(identity) >= 0 && count >= 0);
    List<Relation.Attribute> attributes = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      boolean inIdentity = (message.get() & 1) != 0;
      attributes.add(
          new Relation.Attribute(name(message), unsigned(message), message.getInt(), inIdentity));
    }
    require(!message.hasRemaining());
    relations.put(oid, new Relation(oid, identity == 'f', attributes));
    bindings.remove(oid);
  }

  private void row(Op op, ByteBuffer message, Consumer<LogEvent> out) {
    Binding binding = binding(unsigned(message)).orElse(null);
    if (binding == null) {
      return;
    }
    if (!binding.usable()) {
      out.accept(new LogEvent.Lost(binding.table().name(), "the table has been altered since"));
      return;
    }
    try {
      Change change = change(op, message, binding);
      out.accept(
          identifiesItsRow(change)
              ? new LogEvent.Changed(binding.table(), change)
              : new LogEvent.Lost(
                  binding.table().name(),
                  "the log lacks a row's key or values; check the replica identity of the table and"
                      + " its partitions"));
    } catch (CharacterCodingException e) {
      out.accept(
          new LogEvent.Lost(
              binding.table().name(), "a value is not valid UTF-8; correct the value"));
    }
  }

  private Change change(Op op, ByteBuffer message, Binding binding)
      throws CharacterCodingException {
    Commit commit = transaction();
    Row before = null;
    byte part = message.get();
    if (op != Op.CREATE && (part == 'K' || part == 'O')) {
      before = tuple(message, binding, null);
      part = op == Op.DELETE ? 0 : message.get();
    }
    if (op == Op.DELETE ? before == null : part != 'N') {
      throw damaged();
    }
    Row after = op == Op.DELETE ? null : tuple(message, binding, before);
    require(!message.hasRemaining());
    return new Change(binding.definition(), op, before, after, commit);
  }

  /** A valid log can fail this: it may be older than the key, or a partition may have another. */
  private static boolean identifiesItsRow(Change change) {
    Row before = change.before();
    Row after = change.after();
    List<Integer> key = change.definition().key();
    for (int i = 0; i < key.size(); i++) {
      int column = key.get(i);
      if ((before != null && before.isNull(column)) || (after != null && after.isNull(column))) {
        return false;
      }
    }
    if (before != null) {
      return !before.partial();
    }
    return change.op() == Op.CREATE ? !change.newRow().partial() : !key.isEmpty();
  }

  private void truncate(ByteBuffer message, Consumer<LogEvent> out) {
    int count = message.getInt();
    message.get(); // CASCADE and RESTART IDENTITY: each table that was emptied is listed.
    require(message.remaining() == (long) count * Integer.BYTES);
    Commit commit = transaction();
    List<Binding> emptied = new ArrayList<>();
    while (message.hasRemaining()) {
      binding(unsigned(message)).ifPresent(emptied::add);
    }
    for (Binding binding : emptied) {
      TableDefinition definition =
          binding.usable() ? binding.definition() : binding.table().logged();
      out.accept(
          new LogEvent.Changed(
              binding.table(), new Change(definition, Op.TRUNCATE, null, null, commit)));
    }
  }

  private static Row tuple(ByteBuffer message, Binding binding, @Nullable Row old)
      throws CharacterCodingException {
    if (message.getShort() != binding.positions().size()) {
      throw damaged();
    }
    int columns = binding.definition().columns().size();
    RowBuilder row = new RowBuilder(message.remaining() + 2 * columns);
    BitSet unchanged = null;
    for (int position : binding.positions()) {
      addNulls(row, position);
      byte kind = message.get();
      if (binding.unwanted().get(position)) {
        skip(message, kind == 't' ? message.getInt() : 0);
        kind = 'n';
      }
      switch (kind) {
        case 'n' -> row.add(null);
        case 't' -> {
          int start = skip(message, message.getInt());
          if (!row.add(message.array(), start, message.arrayOffset() + message.position())) {
            throw new CharacterCodingException();
          }
        }
        case 'u' -> {
          // An out-of-line value is never null, so a null in the old row only means that it is not
          // there.
          if (old != null && !old.isNull(position)) {
            row.add(old, position);
          } else {
            row.add(null);
            unchanged = unchanged == null ? new BitSet() : unchanged;
            unchanged.set(position);
          }
        }
        default -> throw damaged();
      }
    }
    addNulls(row, columns);
    return unchanged == null ? row.build() : row.build().withUnchanged(unchanged);
  }

  /** For the generated columns that the log leaves out. */
  private static void addNulls(RowBuilder row, int upTo) {
    while (row.size() < upTo) {
      row.add(null);
    }
  }

  private Optional<Binding> binding(long oid) {
    return bindings.computeIfAbsent(
        oid,
        key -> {
          Relation relation = relations.get(key);
          if (relation == null) {
            throw damaged();
          }
          return Optional.ofNullable(tables.get(key)).map(table -> Binding.of(relation, table));
        });
  }

  private Commit transaction() {
    if (open == null) {
      throw damaged();
    }
    return open;
  }

  private static String name(ByteBuffer message) {
    ByteSink name = new ByteSink(64);
    for (byte b = message.get(); b != 0; b = message.get()) {
      name.putByte(b);
    }
    return new String(name.array(), 0, name.size(), UTF_8);
  }

  /** Returns where the bytes start in the message's array. */
  private static int skip(ByteBuffer message, int length) {
    if (length < 0 || length > message.remaining()) {
      throw damaged();
    }
    int start = message.arrayOffset() + message.position();
    message.position(message.position() + length);
    return start;
  }

  private static long unsigned(ByteBuffer message) {
    return Integer.toUnsignedLong(message.getInt());
  }

  private static long epochMillis(ByteBuffer message) {
    return POSTGRES_EPOCH_MILLIS + Math.floorDiv(message.getLong(), 1000);
  }

  private static void require(boolean valid) {
    if (!valid) {
      throw damaged();
    }
  }

  private static SluiceException damaged() {
    return SluiceException.fatal(
        "The replication stream holds a message that is not valid pgoutput. Restart the task to"
            + " read it again");
  }
}
