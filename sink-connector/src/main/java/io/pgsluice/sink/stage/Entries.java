package io.pgsluice.sink.stage;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.wire.PackedChange;
import io.pgsluice.wire.Piece;
import io.pgsluice.wire.Pieces;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Merges one table's segments of one batch back into the source's order, once for each sequence.
 */
public final class Entries {
  private final Function<Segment, byte[]> payloads;
  private final Function<String, TableDefinition> definitions;

  public Entries(
      Function<Segment, byte[]> payloads, Function<String, TableDefinition> definitions) {
    this.payloads = payloads;
    this.definitions = definitions;
  }

  /** Takes segments in each partition's order, and returns how many distinct records they held. */
  public long forEach(List<Segment> segments, Consumer<Entry> action) {
    PriorityQueue<Cursor> cursors =
        new PriorityQueue<>(Comparator.comparingLong(cursor -> cursor.entry().sequence()));
    for (List<Segment> ofPartition :
        segments.stream().collect(Collectors.groupingBy(Segment::partition)).values()) {
      Cursor cursor = new Cursor(ofPartition.iterator());
      if (cursor.advance()) {
        cursors.add(cursor);
      }
    }
    long count = 0;
    long last = -1;
    while (!cursors.isEmpty()) {
      Cursor cursor = cursors.remove();
      // A producer's resend repeats sequences that came before.
      if (cursor.entry().sequence() > last) {
        last = cursor.entry().sequence();
        count++;
        action.accept(cursor.entry());
      }
      if (cursor.advance()) {
        cursors.add(cursor);
      }
    }
    return count;
  }

  private final class Cursor {
    private final Iterator<Segment> segments;
    private final Pieces pieces = new Pieces();
    private ByteBuffer payload = ByteBuffer.allocate(0);
    private @Nullable Segment segment;
    private @Nullable TableDefinition definition;
    private @Nullable Entry entry;

    Cursor(Iterator<Segment> segments) {
      this.segments = segments;
    }

    Entry entry() {
      return requireNonNull(entry);
    }

    boolean advance() {
      PackedChange change = null;
      while (change == null) {
        if (!payload.hasRemaining()) {
          if (!segments.hasNext()) {
            return false;
          }
          segment = segments.next();
          definition = definitions.apply(segment.definition());
          payload = ByteBuffer.wrap(payloads.apply(segment));
        }
        change =
            Piece.startsAt(payload)
                ? pieces.add(Piece.read(payload)).orElse(null)
                : new PackedChange(payload);
      }
      entry = new Entry(requireNonNull(segment), requireNonNull(definition), change, null);
      return true;
    }
  }
}
