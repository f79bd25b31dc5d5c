package io.pgsluice.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.failure.SluiceException;
import java.util.Arrays;

/**
 * Cells in COPY's text format, escaped exactly as Postgres does, so that equal cells have equal
 * bytes.
 */
public final class CopyText {
  private static final String PLAIN = "\b\t\n\013\f\r\\";
  private static final String ESCAPED = "btnvfr\\";

  private CopyText() {}

  /** Whether the bytes are UTF-8. */
  public static boolean valid(byte[] bytes, int from, int to) {
    String text = new String(bytes, from, to - from, UTF_8);
    // The quick decoder puts this character for bytes that are not.
    if (text.indexOf('\uFFFD') < 0) {
      return true;
    }
    byte[] encoded = text.getBytes(UTF_8);
    return Arrays.equals(encoded, 0, encoded.length, bytes, from, to);
  }

  /** Returns whether the text is UTF-8. */
  static boolean escape(byte[] text, int start, int end, ByteSink out) {
    int from = start;
    boolean ascii = true;
    for (int at = start; at < end; at++) {
      byte b = text[at];
      if (b <= '\r' || b == '\\') {
        ascii &= b >= 0;
        if (b >= '\b') {
          out.put(text, from, at - from).put('\\').put(ESCAPED.charAt(PLAIN.indexOf(b)));
          from = at + 1;
        }
      }
    }
    out.put(text, from, end - from);
    return ascii || valid(text, start, end);
  }

  /** Puts the text of a cell that is not null. */
  static void unescape(byte[] cell, int start, int end, ByteSink out) {
    int from = start;
    for (int at = indexOf(cell, '\\', from, end); at < end; at = indexOf(cell, '\\', from, end)) {
      int known = at + 1 < end ? ESCAPED.indexOf(cell[at + 1]) : -1;
      if (known < 0) {
        throw damaged();
      }
      out.put(cell, from, at - from).put(PLAIN.charAt(known));
      from = at + 2;
    }
    out.put(cell, from, end - from);
  }

  /** The text of a cell that is not null. */
  static String text(byte[] cell, int start, int end) {
    if (indexOf(cell, '\\', start, end) == end) {
      return new String(cell, start, end - start, UTF_8);
    }
    ByteSink plain = new ByteSink(end - start);
    unescape(cell, start, end, plain);
    return new String(plain.array(), 0, plain.size(), UTF_8);
  }

  /** Where each of a line's cells starts, and last where one more would. */
  static int[] starts(byte[] line, int start, int end, int cells) {
    int[] starts = new int[cells + 1];
    starts[0] = start;
    for (int cell = 0; cell < cells; cell++) {
      if (starts[cell] > end) {
        throw damaged();
      }
      starts[cell + 1] = indexOf(line, '\t', starts[cell], end) + 1;
    }
    if (starts[cells] < end + Math.min(cells, 1)) {
      throw damaged();
    }
    return starts;
  }

  static SluiceException damaged() {
    return SluiceException.fatal("A row is not in the text format that COPY writes");
  }

  private static int indexOf(byte[] bytes, char wanted, int from, int to) {
    int at = from;
    while (at < to && bytes[at] != wanted) {
      at++;
    }
    return at;
  }
}
