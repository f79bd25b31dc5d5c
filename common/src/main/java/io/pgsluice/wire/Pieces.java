package io.pgsluice.wire;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Joins the pieces of one partition, among which a producer's resend repeats some. */
public final class Pieces {
  private final List<ByteBuffer> parts = new ArrayList<>();
  private long sequence = -1;
  private int length;

  /** Returns the change that this piece completes. */
  public Optional<PackedChange> add(Piece piece) {
    if (piece.sequence() > sequence) {
      sequence = piece.sequence();
      parts.clear();
      length = 0;
    }
    if (piece.sequence() != sequence || piece.position() != length) {
      return Optional.empty();
    }
    parts.add(piece.part());
    length += piece.part().remaining();
    if (length < piece.total()) {
      return Optional.empty();
    }
    ByteBuffer whole = ByteBuffer.allocate(length);
    parts.forEach(whole::put);
    parts.clear();
    try {
      return Optional.of(new PackedChange(whole.flip()));
    } catch (BufferUnderflowException e) {
      throw Frame.damaged();
    }
  }
}
