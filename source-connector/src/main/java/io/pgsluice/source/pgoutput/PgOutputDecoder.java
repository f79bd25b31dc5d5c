package io.pgsluice.source.pgoutput;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Change;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.TableName;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.source.table.Transition;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes version 1 of the pgoutput protocol, with text values. A function of the bytes and the
 * known tables alone.
 */
public final class PgOutputDecoder {
  private static final String ALTERED = "the table has been altered since";
  private static final long POSTGRES_EPOCH_MILLIS = 946_684_800_000L;

  private final Bindings bindings = new Bindings();
  private @Nullable Commit open;

  /**
   * The latest relation, until a change follows. Before a partition's first change it is that
   * partition.
   */
  private long described;

  private @Nullable ByteBuffer deferred;

  /** Sets the tables whose changes are wanted. */
  public void follow(List<SourceTable> selected, List<Transition> pending) {
    bindings.follow(selected, pending);
  }

  /** Goes on after {@link LogEvent.Unsure}, before any other message. */
  public void resume(Consumer<LogEvent> out) {
    ByteBuffer message = deferred;
    if (message != null) {
      decode(message, out);
      deferred = null;
    }
  }

  public boolean inTransaction() {
    return open != null;
  }

  public void decode(ByteBuffer message, Consumer<LogEvent> out) {
    try {
      switch (message.get()) {
        case 'B' -> begin(message);
        case 'C' -> commit(message, out);
        case 'R' -> relation(message, out);
        case 'I' -> row(Op.CREATE, message, out);
        case 'U' -> row(Op.UPDATE, message, out);
        case 'D' -> row(Op.DELETE, message, out);
        case 'T' -> truncate(message, out);
        case 'O', 'Y' -> {} // Origins and type names change no row.
        default -> throw Tuples.damaged();
      }
    } catch (BufferUnderflowException e) {
      throw Tuples.damaged();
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

  private void relation(ByteBuffer message, Consumer<LogEvent> out) {
    long oid = unsigned(message);
    TableName table = new TableName(name(message), name(message));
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
    described = oid;
    if (bindings.describe(new Relation(oid, table, identity == 'f', attributes)) && open != null) {
      out.accept(new LogEvent.Unsure(oid, open.xid()));
    }
  }

  private void row(Op op, ByteBuffer message, Consumer<LogEvent> out) {
    int start = message.position() - 1;
    long oid = unsigned(message);
    long leaf = described == oid ? 0 : described;
    described = 0;
    Bindings.Bound bound = bindings.of(oid, transaction());
    if (bound == null) {
      return;
    }
    Binding binding = bound.binding();
    if (binding == null || (leaf != 0 && !bound.hasLeaf().test(leaf))) {
      out.accept(new LogEvent.Lost(bound.table(), ALTERED));
      return;
    }
    try {
      Change change = Tuples.change(op, message, binding, transaction());
      if (!Tuples.identifiesItsRow(change)) {
        out.accept(
            new LogEvent.Lost(
                bound.table(),
                "the log lacks a row's key or values; check the replica identity of the table and"
                    + " its partitions"));
      } else if (binding.knowsLabels(change.after()) && binding.knowsLabels(change.before())) {
        out.accept(binding.event(change));
      } else if (deferred == null) {
        deferred = message.position(start);
        out.accept(new LogEvent.Unsure(oid, transaction().xid()));
      } else {
        out.accept(new LogEvent.Lost(bound.table(), "an enum's label has been renamed since"));
      }
    } catch (CharacterCodingException e) {
      out.accept(new LogEvent.Lost(bound.table(), "a value is not valid UTF-8; correct the value"));
    }
  }

  private void truncate(ByteBuffer message, Consumer<LogEvent> out) {
    int count = message.getInt();
    message.get(); // CASCADE and RESTART IDENTITY: each table that was emptied is listed.
    require(message.remaining() == (long) count * Integer.BYTES);
    Commit commit = transaction();
    described = 0;
    List<Bindings.Bound> emptied = new ArrayList<>();
    while (message.hasRemaining()) {
      Optional.ofNullable(bindings.of(unsigned(message), commit)).ifPresent(emptied::add);
    }
    for (Bindings.Bound bound : emptied) {
      Binding binding = bound.binding();
      out.accept(
          binding == null
              ? new LogEvent.Lost(bound.table(), ALTERED)
              : binding.event(new Change(binding.definition(), Op.TRUNCATE, null, null, commit)));
    }
  }

  private Commit transaction() {
    if (open == null) {
      throw Tuples.damaged();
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

  private static long unsigned(ByteBuffer message) {
    return Integer.toUnsignedLong(message.getInt());
  }

  private static long epochMillis(ByteBuffer message) {
    return POSTGRES_EPOCH_MILLIS + Math.floorDiv(message.getLong(), 1000);
  }

  private static void require(boolean valid) {
    if (!valid) {
      throw Tuples.damaged();
    }
  }
}
