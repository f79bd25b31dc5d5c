package io.pgsluice.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgsluice.control.BatchId;
import io.pgsluice.model.Change;
import io.pgsluice.model.Column;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Version 1 of packed records, as releases have stored them. These bytes must always open. */
class FrameTest {
  private static final TableDefinition TABLE =
      new TableDefinition(
          "d1",
          new TableName("public", "t"),
          "p.public.t",
          List.of(new Column("id", 23, -1, false), new Column("v", 25, -1, false)),
          List.of(0),
          null);
  private static final Commit COMMIT = new Commit(new Lsn(256), 7, 0);
  private static final byte[] FRAME =
      bytes(
          """
          5047534c0124ee38ef
          00000001700000000c76313a64313a72313a343a39
          72020000000000000009000000063109615c7462
          0000000000000000000a
          750e000000000000000b0000000000000100000000070000000432095c4e0000000431095c4e0000000102
          6404000000000000000c0000000000000100000000070000000432095c4e
          7400000000000000000d000000000000010000000007
          """);
  private static final List<String> PIECES =
      List.of(
          "7000000000000000090000002000000000000000146302000000000000000900000000000001000000",
          "70000000000000000900000020000000140000000c00070000000631096c6f6e67");

  @Test
  void opensEveryKindOfChange() {
    Frame frame = Frame.read(FRAME);
    List<PackedChange> changes = new ArrayList<>();
    while (frame.changes().hasRemaining()) {
      changes.add(new PackedChange(frame.changes()));
    }

    assertThat(frame.prefix()).isEqualTo("p");
    assertThat(frame.stamp()).isEqualTo(new Stamp("d1", new BatchId("r1", 4), 9));
    assertThat(changes).extracting(PackedChange::sequence).containsExactly(9L, 10L, 11L, 12L, 13L);
    assertThat(changes)
        .filteredOn(change -> !change.inert())
        .map(change -> change.change(TABLE))
        .containsExactly(
            new Change(TABLE, Op.READ, null, Row.of("1", "a\tb"), new Commit(Lsn.ZERO, 0, 0)),
            new Change(
                TABLE,
                Op.UPDATE,
                Row.of("1", null),
                Row.of("2", null).withUnchanged(BitSet.valueOf(new long[] {2})),
                COMMIT),
            new Change(TABLE, Op.DELETE, Row.of("2", null), null, COMMIT),
            new Change(TABLE, Op.TRUNCATE, null, null, COMMIT));
  }

  @Test
  void joinsPiecesOnceWhateverIsResent() {
    Pieces pieces = new Pieces();

    assertThat(
            Stream.of(1, 0, 0, 1, 0, 1)
                .flatMap(
                    i -> pieces.add(Piece.read(ByteBuffer.wrap(bytes(PIECES.get(i))))).stream()))
        .map(change -> change.change(TABLE))
        .containsExactly(new Change(TABLE, Op.CREATE, null, Row.of("1", "long"), COMMIT));
  }

  @Test
  void refusesALaterVersion() {
    byte[] later = FRAME.clone();
    later[4] = 2;

    assertThatThrownBy(() -> Frame.read(later))
        .hasMessageContainingAll("version 2", "Upgrade the sink");
  }

  @Test
  void refusesAnyFlippedBitAndAnyCut() {
    for (int at = 5; at < FRAME.length; at++) {
      byte[] cut = Arrays.copyOf(FRAME, at);
      byte[] flipped = FRAME.clone();
      flipped[at] ^= (byte) (1 << at % 8);

      assertThatThrownBy(() -> Frame.read(cut)).hasMessageContaining("is damaged");
      assertThatThrownBy(() -> Frame.read(flipped)).hasMessageContaining("is damaged");
    }
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex.replace("\n", ""));
  }
}
