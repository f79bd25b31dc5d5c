package io.pgsluice.source.pgoutput;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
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
        .filter(table -> table.problem() == null)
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
      if ((before != null && before.cell(column) == null)
          || (after != null && after.cell(column) == null)) {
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
      out.accept(
          new LogEvent.Changed(
              binding.table(), new Change(binding.definition(), Op.TRUNCATE, null, null, commit)));
    }
  }

  private static Row tuple(ByteBuffer message, Binding binding, @Nullable Row old)
      throws CharacterCodingException {
    if (message.getShort() != binding.positions().size()) {
      throw damaged();
    }
    @Nullable String[] cells = new String[binding.definition().columns().size()];
    BitSet unchanged = new BitSet(0);
    for (int position : binding.positions()) {
      switch (message.get()) {
        case 'n' -> {}
        case 't' -> cells[position] = cell(message, message.getInt());
        case 'u' -> {
          // An out-of-line value is never null, so a null in the old row only means that it is not
          // there.
          cells[position] = old == null ? null : old.cell(position);
          unchanged.set(position, cells[position] == null);
        }
        default -> throw damaged();
      }
    }
    return Row.of(cells, unchanged);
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
    int length = 0;
    while (length < message.remaining() && message.get(message.position() + length) != 0) {
      length++;
    }
    String name = text(message, length);
    message.get();
    return name;
  }

  private static String cell(ByteBuffer message, int length) throws CharacterCodingException {
    String text = text(message, length);
    // The quick decoder puts this character for bytes that are not UTF-8, as SQL_ASCII allows.
    return text.indexOf('\uFFFD') < 0
        ? text
        : UTF_8.newDecoder().decode(message.slice(message.position() - length, length)).toString();
  }

  private static String text(ByteBuffer message, int length) {
    if (length < 0 || length > message.remaining()) {
      throw damaged();
    }
    String text =
        new String(message.array(), message.arrayOffset() + message.position(), length, UTF_8);
    message.position(message.position() + length);
    return text;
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
