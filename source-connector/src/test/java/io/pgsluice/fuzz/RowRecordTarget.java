package io.pgsluice.fuzz;

import static io.pgsluice.fuzz.Oracle.check;

import io.pgsluice.model.Column;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.wire.JsonShortcut;
import io.pgsluice.wire.JsonValues;
import io.pgsluice.wire.RowDecoder;
import java.util.List;
import java.util.Optional;

/** Where both ways of reading a row record take the input, they must agree. */
public final class RowRecordTarget {
  private static final TableDefinition TABLE =
      new TableDefinition(
          "d",
          new TableName("public", "t"),
          "p.public.t",
          List.of(
              new Column("id", 20, -1, false),
              new Column("text", 25, -1, false),
              new Column("price", 1700, (12 << 16 | 2) + 4, false),
              new Column("real", 700, -1, false),
              new Column("flag", 16, -1, false),
              new Column("day", 1082, -1, false),
              new Column("at", 1184, -1, false)),
          List.of(0),
          null);

  private RowRecordTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    shortcut(input)
        .ifPresent(
            quick ->
                Oracle.attempt(() -> JsonValues.read(input))
                    .ifPresent(
                        value -> {
                          check(
                              RowDecoder.stamp(value).equals(Optional.of(quick.stamp())),
                              "the stamps agree");
                          check(
                              new RowDecoder(TABLE)
                                  .decode(value)
                                  .equals(Optional.of(quick.change())),
                              "the changes agree");
                        }));
  }

  static Optional<JsonShortcut.Stamped> shortcut(byte[] input) {
    return new JsonShortcut("p", TABLE).read(input);
  }
}
