package io.pgsluice.fuzz;

import static io.pgsluice.fuzz.Oracle.check;

import io.pgsluice.model.ByteSink;
import io.pgsluice.wire.Frame;
import io.pgsluice.wire.PackedChange;
import io.pgsluice.wire.Piece;
import io.pgsluice.wire.Pieces;
import java.nio.ByteBuffer;

/** The input is what follows a frame's checksum, which is made to fit. */
public final class FrameTarget {
  private FrameTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    byte[] value = Frame.seal(new ByteSink().put("PGSL").putByte(1).putInt(0).put(input));
    Oracle.attempt(() -> Frame.read(value)).ifPresent(FrameTarget::stage);
  }

  /** What the intake accepts, an epoch must be able to walk. */
  private static void stage(Frame frame) {
    ByteBuffer changes = frame.changes();
    Pieces pieces = new Pieces();
    long last = -1;
    while (changes.hasRemaining()) {
      if (Piece.startsAt(changes)) {
        Piece piece = Piece.read(changes);
        Oracle.attempt(() -> pieces.add(piece));
      } else {
        PackedChange change = new PackedChange(changes);
        check(
            change.sequence() > last && change.sequence() >= frame.stamp().sequence(),
            "sequences rise");
        last = change.sequence();
      }
    }
  }
}
