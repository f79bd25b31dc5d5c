package io.pgsluice.cli.tail;

import io.pgsluice.cli.report.Refusal;
import io.pgsluice.control.BatchId;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.wire.Frame;
import io.pgsluice.wire.JsonValues;
import io.pgsluice.wire.PackedChange;
import io.pgsluice.wire.Piece;
import io.pgsluice.wire.Pieces;
import io.pgsluice.wire.RowDecoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Decodes the records of one partition, of either format. */
final class Changes {
  private final Function<String, Optional<RowDecoder>> decoders;
  private Pieces pieces = new Pieces();
  private @Nullable BatchId batch;

  Changes(Function<String, Optional<RowDecoder>> decoders) {
    this.decoders = decoders;
  }

  /** JsonConverter may have put its schema around the value. A tombstone is empty. */
  static Optional<Object> parse(byte @Nullable [] bytes) {
    if (bytes == null) {
      return Optional.empty();
    }
    try {
      Object value = JsonValues.read(bytes);
      return Optional.ofNullable(
          value instanceof Map<?, ?> outer && outer.containsKey("payload")
              ? outer.get("payload")
              : value);
    } catch (SluiceException e) {
      throw Refusal.badInput(
          "tail reads JSON and packed records, and this pipeline has another converter. Use that"
              + " converter's own consumer");
    }
  }

  List<Change> of(byte @Nullable [] value) {
    if (value != null && Frame.marks(value)) {
      Frame frame = Frame.read(value);
      return decoders
          .apply(frame.stamp().definition())
          .map(decoder -> unpack(frame, decoder.definition()))
          .orElse(List.of());
    }
    return parse(value)
        .flatMap(
            row ->
                RowDecoder.stamp(row)
                    .flatMap(stamp -> decoders.apply(stamp.definition()))
                    .flatMap(decoder -> decoder.decode(row)))
        .stream()
        .toList();
  }

  private List<Change> unpack(Frame frame, TableDefinition definition) {
    if (!frame.stamp().batch().equals(batch)) {
      batch = frame.stamp().batch();
      pieces = new Pieces();
    }
    List<Change> changes = new ArrayList<>();
    for (ByteBuffer rest = frame.changes(); rest.hasRemaining(); ) {
      (Piece.startsAt(rest) ? pieces.add(Piece.read(rest)) : Optional.of(new PackedChange(rest)))
          .filter(packed -> !packed.inert())
          .map(packed -> packed.change(definition))
          .filter(change -> !change.beginsRead())
          .ifPresent(changes::add);
    }
    return changes;
  }
}
