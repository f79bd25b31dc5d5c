package io.pgsluice.type;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.pgsluice.model.Column;
import io.pgsluice.model.Decimals;
import io.pgsluice.model.TableDefinition;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Turns one column's text into the value of a record's field, and whatever a converter makes of
 * that value back into text.
 */
public record ValueCodec(ValueType type, int precision, int scale) {
  /** A JSON number read without a schema becomes a double, which keeps this many digits. */
  private static final MathContext DOUBLE_DIGITS = new MathContext(15);

  private static final long LAST_DAY_IN_MICROS = Long.MAX_VALUE / Temporals.MICROS_PER_DAY - 1;
  private static final int MAX_SCALE = 1000;

  public static List<ValueCodec> of(TableDefinition definition) {
    return definition.columns().stream().map(ValueCodec::of).toList();
  }

  public static ValueCodec of(Column column) {
    ValueType type = BuiltinTypes.valueType(column);
    if (type != ValueType.DECIMAL) {
      return new ValueCodec(type, 0, 0);
    }
    NumericSize size = NumericSize.of(column.modifier());
    int precision = size.precision();
    int scale = size.scale();
    // Avro's decimal has neither a negative scale nor one above the precision.
    boolean scaled =
        column.modifier() >= 0 && scale >= 0 && scale <= Math.min(precision, MAX_SCALE);
    if (column.decimals() == Decimals.FLOAT64) {
      return new ValueCodec(ValueType.ROUNDED, 0, scaled ? scale : 0);
    }
    return scaled && column.decimals() != Decimals.STRING
        ? new ValueCodec(type, precision, scale)
        : new ValueCodec(ValueType.TEXT, 0, 0);
  }

  /** The field's value, or null where its type has none for this text. */
  public @Nullable Object toValue(String text) {
    return switch (type) {
      case BOOLEAN -> text.equals("t");
      case INT16 -> Short.valueOf(text);
      case INT32 -> Integer.valueOf(text);
      case INT64 -> Long.valueOf(text);
      case FLOAT32 -> finite(text) ? Float.valueOf(text) : null;
      case FLOAT64 -> finite(text) ? Double.valueOf(text) : null;
      case DECIMAL -> finite(text) ? new BigDecimal(text) : null;
      case ROUNDED -> Double.isFinite(Double.parseDouble(text)) ? Double.valueOf(text) : null;
      case BYTES -> HexFormat.of().parseHex(text, 2, text.length());
      case DATE -> finite(text) ? Integer.valueOf((int) Temporals.epochDay(text)) : null;
      case TIME -> text.startsWith("24") ? null : Long.valueOf(Temporals.microOfDay(text));
      case TIMESTAMP ->
          finite(text) && Temporals.epochDay(text) <= LAST_DAY_IN_MICROS
              ? Long.valueOf(epochMicros(text))
              : null;
      case TIMESTAMPTZ -> Temporals.toIso(text);
      case UUID, JSON, TEXT -> text;
    };
  }

  /** Whether every converter brings back the value that {@link #toValue} gave for this text. */
  public boolean survives(String text, @Nullable Object value) {
    if (value == null) {
      return false;
    }
    return switch (type) {
      case FLOAT32, FLOAT64 -> !text.equals("-0");
      case DECIMAL ->
          ((BigDecimal) value).precision() <= DOUBLE_DIGITS.getPrecision() && scale < 300;
      case ROUNDED -> toText(value).equals(text);
      default -> true;
    };
  }

  /** A key field cannot be null, so what has no value gets one that no other key can have. */
  public Object toKeyValue(String text) {
    Object value = toValue(text);
    if (value != null) {
      return value;
    }
    boolean negative = text.startsWith("-");
    return switch (type) {
      case FLOAT32 -> Float.valueOf(text);
      case FLOAT64 -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(BigInteger.TEN.pow(precision), scale);
      case DATE -> Integer.valueOf(negative ? Integer.MIN_VALUE : Integer.MAX_VALUE);
      case TIME -> Long.valueOf(Temporals.MICROS_PER_DAY);
      case TIMESTAMP ->
          Long.valueOf(
              finite(text)
                  ? epochMicros(text)
                  : negative ? Long.MIN_VALUE / 2 : Long.MIN_VALUE / 2 + 1);
      default -> throw new IllegalStateException(type + " has a value for every text");
    };
  }

  /** Text that Postgres reads as the original, and that is the same whatever the converter. */
  public String toText(Object value) {
    return switch (type) {
      case BOOLEAN -> (Boolean) value ? "t" : "f";
      case INT16, INT32, INT64 -> Long.toString(((Number) value).longValue());
      // Jackson's digits, unlike the JDK's, are the same in every Java version.
      case FLOAT32 -> NumberOutput.toString(Float.parseFloat(value.toString()), true);
      case FLOAT64 -> NumberOutput.toString(((Number) value).doubleValue(), true);
      case DECIMAL -> decimal(value).setScale(scale, RoundingMode.UNNECESSARY).toPlainString();
      case ROUNDED -> padded(decimal(value).stripTrailingZeros());
      case BYTES -> "\\x" + HexFormat.of().formatHex(bytes(value));
      case DATE -> Temporals.date(((Number) value).longValue());
      case TIME -> Temporals.time(((Number) value).longValue());
      case TIMESTAMP -> Temporals.timestamp(((Number) value).longValue());
      case TIMESTAMPTZ -> Temporals.fromIso((String) value);
      case UUID, JSON, TEXT -> (String) value;
    };
  }

  /**
   * The text that a sink gets from a row record, given that or the source's. Only floats' differ.
   */
  public String canonical(String text) {
    if (type != ValueType.FLOAT32 && type != ValueType.FLOAT64) {
      return text;
    }
    Object value = toValue(text);
    return value != null && survives(text, value) ? toText(value) : text;
  }

  private String padded(BigDecimal number) {
    return number.setScale(Math.max(scale, number.scale())).toPlainString();
  }

  private BigDecimal decimal(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal;
    }
    if (value instanceof Double number) {
      return new BigDecimal(NumberOutput.toString(number, true));
    }
    if (value instanceof Number number) {
      return BigDecimal.valueOf(number.longValue());
    }
    return new BigDecimal(new BigInteger(bytes(value)), scale);
  }

  /** Whatever a converter gives for bytes. */
  public static byte[] bytes(Object value) {
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return value instanceof String base64 ? Base64.getDecoder().decode(base64) : (byte[]) value;
  }

  /** Wraps around in Postgres' last thirty years, which keeps those keys distinct. */
  private static long epochMicros(String text) {
    return Temporals.epochDay(text) * Temporals.MICROS_PER_DAY + Temporals.microOfDay(text);
  }

  private static boolean finite(String text) {
    return !text.equals("NaN") && !text.endsWith("nfinity");
  }
}
