package io.pgsluice.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import io.pgsluice.model.ByteSink;
import io.pgsluice.model.CopyText;
import io.pgsluice.model.RowBuilder;
import io.pgsluice.type.ValueCodec;
import io.pgsluice.type.ValueType;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Steps through JSON that has no spaces. Each method returns false, or {@link #NO_NUMBER}, at
 * anything else.
 */
final class JsonScanner {
  static final long NO_NUMBER = -1;

  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final int LONGEST_NUMBER = 18;
  private static final String COPY_ESCAPES = "\\bfnrt";

  private final byte[] json;
  private int at;

  JsonScanner(byte[] json) {
    this.json = json;
  }

  int position() {
    return at;
  }

  boolean skip(byte[] expected) {
    int end = at + expected.length;
    if (end > json.length || !Arrays.equals(json, at, end, expected, 0, expected.length)) {
      return false;
    }
    at = end;
    return true;
  }

  boolean skip(char expected) {
    boolean found = at < json.length && json[at] == expected;
    at += found ? 1 : 0;
    return found;
  }

  boolean skipNull() {
    return at < json.length && json[at] == 'n' && skip(NULL);
  }

  /** A whole number that is not negative. */
  long number() {
    int start = at;
    long number = 0;
    while (at < json.length && json[at] >= '0' && json[at] <= '9') {
      number = number * 10 + json[at++] - '0';
    }
    int digits = at - start;
    return digits == 0 || digits > LONGEST_NUMBER || (digits > 1 && json[start] == '0')
        ? NO_NUMBER
        : number;
  }

  /** Moves to the next of these characters, and returns what it passed. */
  String until(char one, char other) {
    int start = at;
    while (at < json.length && json[at] != one && json[at] != other) {
      at++;
    }
    return new String(json, start, at - start, UTF_8);
  }

  /** Adds the text of a value that is not null. */
  boolean cell(ValueCodec codec, RowBuilder row) {
    int start = at;
    boolean verbatim =
        switch (codec.type()) {
          case UUID, JSON, TEXT -> copyString(row);
          case INT16, INT32, INT64 -> copyNumber(0, row);
          case DECIMAL -> copyNumber(codec.scale(), row);
          default -> false;
        };
    if (verbatim) {
      return true;
    }
    at = start;
    Object value = value(codec.type());
    if (value != null) {
      row.add(codec.toText(value));
    }
    return value != null;
  }

  /** Most of JSON's escapes are COPY's. */
  private boolean copyString(RowBuilder row) {
    if (!skip('"')) {
      return false;
    }
    ByteSink out = row.next();
    byte[] line = out.room(json.length - at);
    int size = out.size();
    int bits = 0;
    for (int i = at; i < json.length - 1; i++) {
      byte b = json[i];
      if (b == '"') {
        if (bits < 0 && !CopyText.valid(json, at, i)) {
          break;
        }
        out.resize(size);
        at = i + 1;
        return true;
      }
      if (b == '\\') {
        b = json[++i];
        if (b != '"') {
          if (COPY_ESCAPES.indexOf(b) < 0) {
            break;
          }
          line[size++] = '\\';
        }
      } else if (b >= 0 && b < ' ') {
        break;
      }
      line[size++] = b;
      bits |= b;
    }
    row.dropLast();
    return false;
  }

  /** One that is spelt as Postgres does, and that a double holds if it has a fraction. */
  private boolean copyNumber(int scale, RowBuilder row) {
    int start = at;
    // A zero has no sign, so numbers above -1 go the long way.
    if (skip('-') ? number() <= 0 : number() == NO_NUMBER) {
      return false;
    }
    if (scale > 0) {
      int point = at;
      if (!skip('.')) {
        return false;
      }
      number();
      if (at - point - 1 != scale || at - start > JsonCells.PLAIN_DECIMAL_LENGTH) {
        return false;
      }
    }
    if (!atEndOfValue()) {
      return false;
    }
    row.next().put(json, start, at - start);
    return true;
  }

  private @Nullable Object value(ValueType type) {
    int start = at;
    if (skip('"')) {
      boolean plain = true;
      for (; at < json.length && json[at] != '"'; at++) {
        plain &= json[at] >= ' ' && json[at] != '\\';
        at += json[at] == '\\' ? 1 : 0;
      }
      if (!skip('"')) {
        return null;
      }
      return plain
          ? new String(json, start + 1, at - start - 2, UTF_8)
          : JsonValues.read(json, start, at);
    }
    long whole = number();
    if (whole != NO_NUMBER && atEndOfValue()) {
      return whole;
    }
    at = start;
    String token = until(',', '}');
    if (type == ValueType.BOOLEAN && (token.equals("true") || token.equals("false"))) {
      return token.equals("true");
    }
    boolean fraction = token.indexOf('.') > 0 && NumberInput.looksLikeValidNumber(token);
    return fraction
        ? Double.valueOf(NumberInput.parseDouble(token, true))
        : JsonValues.read(json, start, at);
  }

  private boolean atEndOfValue() {
    return at < json.length && (json[at] == ',' || json[at] == '}');
  }
}
