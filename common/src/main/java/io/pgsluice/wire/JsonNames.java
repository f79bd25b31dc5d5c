package io.pgsluice.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableName;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;

/** The names of an object's fields, each with the punctuation on both sides of it. */
final class JsonNames {
  private static final byte[][] ENVELOPE = of(RowSchemas.envelope("e", Schema.STRING_SCHEMA));
  private static final byte[][] IN_SOURCE = of(RowSchemas.SOURCE_SCHEMA);

  static final byte[] BEFORE = ENVELOPE[0];
  static final byte[] AFTER = ENVELOPE[1];
  static final byte[] OP = ENVELOPE[3];
  static final byte[] SENT_MILLIS = ENVELOPE[4];
  static final byte[] STAMP = ENVELOPE[5];
  static final byte[] NOTES = ENVELOPE[6];
  static final byte[] COMMIT_MILLIS = IN_SOURCE[3];
  static final byte[] XID = IN_SOURCE[4];
  static final byte[] LSN = IN_SOURCE[5];

  private JsonNames() {}

  static byte[][] of(Stream<String> fields) {
    byte[][] names =
        fields.map(field -> ("," + Json.write(field) + ":").getBytes(UTF_8)).toArray(byte[][]::new);
    if (names.length > 0) {
      names[0][0] = '{';
    }
    return names;
  }

  /** The field {@code source}, as far as it is the same in all of a table's records. */
  static byte[] origin(String prefix, TableName table) {
    ByteSink text = new ByteSink().put(ENVELOPE[2]);
    List<String> values = List.of(prefix, table.schema(), table.name());
    for (int i = 0; i < values.size(); i++) {
      JsonCells.put(values.get(i), text.put(IN_SOURCE[i]));
    }
    return text.toArray();
  }

  private static byte[][] of(Schema struct) {
    return of(struct.fields().stream().map(Field::name));
  }
}
