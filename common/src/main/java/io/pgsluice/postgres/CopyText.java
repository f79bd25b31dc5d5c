package io.pgsluice.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Row;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One row in COPY's text format, without its line end. */
public final class CopyText {
  private CopyText() {}

  public static Row parse(byte[] bytes, int start, int end, int columns) {
    return Row.of(parseCells(bytes, start, end, columns));
  }

  public static @Nullable String[] parseCells(byte[] bytes, int start, int end, int columns) {
    @Nullable String[] cells = new String[columns];
    int at = start;
    for (int column = 0; column < columns; column++) {
      if (at > end) {
        throw damaged();
      }
      int from = at;
      boolean escaped = false;
      for (; at < end && bytes[at] != '\t'; at++) {
        escaped |= bytes[at] == '\\';
      }
      cells[column] = escaped ? unescape(bytes, from, at) : text(bytes, from, at);
      at++;
    }
    if (at < end + Math.min(columns, 1)) {
      throw damaged();
    }
    return cells;
  }

  public static void write(Row row, ByteSink out) {
    for (int column = 0; column < row.size(); column++) {
      if (column > 0) {
        out.put('\t');
      }
      String cell = row.cell(column);
      if (cell == null) {
        out.put('\\').put('N');
      } else {
        escape(cell.getBytes(UTF_8), out);
      }
    }
  }

  private static void escape(byte[] bytes, ByteSink out) {
    int from = 0;
    for (int at = 0; at < bytes.length; at++) {
      byte b = bytes[at];
      if (b == '\\' || b == '\t' || b == '\n' || b == '\r') {
        out.put(bytes, from, at - from)
            .put('\\')
            .put(b == '\t' ? 't' : b == '\n' ? 'n' : b == '\r' ? 'r' : '\\');
        from = at + 1;
      }
    }
    out.put(bytes, from, bytes.length - from);
  }

  private static @Nullable String unescape(byte[] bytes, int from, int to) {
    if (to - from == 2 && bytes[from] == '\\' && bytes[from + 1] == 'N') {
      return null;
    }
    byte[] plain = new byte[to - from];
    int length = 0;
    int at = from;
    while (at < to) {
      byte b = bytes[at++];
      if (b == '\\') {
        if (at == to) {
          throw damaged();
        }
        b =
            switch (bytes[at++]) {
              case 'b' -> '\b';
              case 'f' -> '\f';
              case 'n' -> '\n';
              case 'r' -> '\r';
              case 't' -> '\t';
              case 'v' -> 0x0b;
              case '\\' -> '\\';
              default -> throw damaged();
            };
      }
      plain[length++] = b;
    }
    return text(plain, 0, length);
  }

  private static String text(byte[] bytes, int from, int to) {
    String text = new String(bytes, from, to - from, UTF_8);
    // The quick decoder puts this character for bytes that are not UTF-8.
    if (text.indexOf('\uFFFD') >= 0) {
      byte[] encoded = text.getBytes(UTF_8);
      if (!Arrays.equals(encoded, 0, encoded.length, bytes, from, to)) {
        throw damaged();
      }
    }
    return text;
  }

  private static SluiceException damaged() {
    return SluiceException.fatal("A row is not in the text format that COPY writes");
  }
}
