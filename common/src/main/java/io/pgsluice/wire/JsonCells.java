package io.pgsluice.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Json;
import io.pgsluice.model.Row;
import io.pgsluice.type.ValueCodec;
import java.math.BigDecimal;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes cells as JSON values. */
final class JsonCells {
  private static final byte[] NULL = "null".getBytes(UTF_8);

  /** Every converter keeps a decimal this short, and writes one of this scale with no exponent. */
  static final int PLAIN_DECIMAL_LENGTH = 15;

  private static final int PLAIN_DECIMAL_SCALE = 6;

  private JsonCells() {}

  /**
   * Puts a cell whose COPY text is its JSON already, but for quotes. Puts nothing if it returns
   * false.
   */
  static boolean putVerbatim(Row row, int column, ValueCodec codec, ByteSink out) {
    if (row.isNull(column)) {
      return false;
    }
    byte[] line = row.bytes();
    int start = row.start(column);
    int end = row.end(column);
    return switch (codec.type()) {
      case INT16, INT32, INT64 -> putNumber(line, start, end, out);
      case DECIMAL ->
          end - start <= PLAIN_DECIMAL_LENGTH
              && codec.scale() <= PLAIN_DECIMAL_SCALE
              && line[end - 1] <= '9'
              && putNumber(line, start, end, out);
      case UUID, JSON, TEXT -> putString(line, start, end, true, out);
      default -> false;
    };
  }

  static void put(@Nullable Object value, ByteSink out) {
    if (value == null) {
      out.put(NULL);
    } else if (value instanceof String text) {
      byte[] bytes = text.getBytes(UTF_8);
      if (!putString(bytes, 0, bytes.length, false, out)) {
        out.put(Json.writeBytes(text));
      }
    } else if (value instanceof Boolean
        || (value instanceof Number number
            && (value instanceof BigDecimal || Double.isFinite(number.doubleValue())))) {
      out.put(value.toString());
    } else {
      out.put(Json.writeBytes(value));
    }
  }

  private static boolean putNumber(byte[] text, int start, int end, ByteSink out) {
    out.put(text, start, end - start);
    return true;
  }

  /**
   * COPY's escapes are JSON's, except for the vertical tab. Jackson escapes characters of four
   * bytes too.
   */
  private static boolean putString(byte[] text, int start, int end, boolean escaped, ByteSink out) {
    // Byte by byte: a JSON document has too many quotes for copying the stretches between them.
    byte[] json = out.room(Math.addExact(Math.multiplyExact(2, end - start), 2));
    int size = out.size();
    json[size++] = '"';
    for (int at = start; at < end; at++) {
      byte b = text[at];
      if (b == '"' || b == '\\') {
        json[size++] = '\\';
        if (b == '\\' && escaped) {
          b = text[++at];
          if (b == 'v') {
            return false;
          }
        }
      } else if (b < ' ' && b >= (byte) 0xF0) {
        return false;
      }
      json[size++] = b;
    }
    json[size++] = '"';
    out.resize(size);
    return true;
  }
}
