package io.pgsluice.sink.intake;

import io.pgsluice.sink.layout.ForeignTypes;
import io.pgsluice.type.BuiltinTypes;
import io.pgsluice.type.ValueCodec;
import io.pgsluice.type.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** The values of Connect's and Debezium's logical types, as Postgres' text. */
final class LogicalTypes {
  /** {@code text} takes a value that is not null. */
  record Logical(int type, BiFunction<Schema, Object, String> text) {}

  // What Debezium sends for the infinities. No finite value of Postgres has these counts.
  private static final long INFINITE_DATE = 2146033979;
  private static final long MINUS_INFINITE_DATE = -2147472691;
  private static final long INFINITE_TIMESTAMP = 9223372036825200000L;
  private static final long MINUS_INFINITE_TIMESTAMP = -9223372036832400000L;
  private static final ValueCodec DATE = new ValueCodec(ValueType.DATE, 0, 0);
  private static final ValueCodec TIME = new ValueCodec(ValueType.TIME, 0, 0);
  private static final ValueCodec TIMESTAMP = new ValueCodec(ValueType.TIMESTAMP, 0, 0);
  private static final ValueCodec TIMESTAMPTZ = new ValueCodec(ValueType.TIMESTAMPTZ, 0, 0);

  private static final Map<String, Logical> BY_NAME = new HashMap<>();

  static {
    String connect = "org.apache.kafka.connect.data.";
    add(connect + "Decimal", BuiltinTypes.NUMERIC, value -> ((BigDecimal) value).toPlainString());
    add(
        connect + "Date",
        ForeignTypes.DATE,
        value -> DATE.toText(Math.floorDiv(millis(value), 86_400_000L)));
    add(connect + "Time", ForeignTypes.TIME, value -> TIME.toText(millis(value) * 1000));
    add(connect + "Timestamp", ForeignTypes.TIMESTAMP, value -> timestamp(millis(value), 1000));
    String time = "io.debezium.time.";
    add(time + "Date", ForeignTypes.DATE, LogicalTypes::date);
    add(time + "Time", ForeignTypes.TIME, value -> TIME.toText(number(value) * 1000));
    add(time + "MicroTime", ForeignTypes.TIME, TIME::toText);
    add(time + "NanoTime", ForeignTypes.TIME, value -> TIME.toText(micros(number(value))));
    add(time + "Timestamp", ForeignTypes.TIMESTAMP, value -> timestamp(number(value), 1000));
    add(time + "MicroTimestamp", ForeignTypes.TIMESTAMP, value -> timestamp(number(value), 1));
    add(
        time + "NanoTimestamp",
        ForeignTypes.TIMESTAMP,
        value ->
            infinite(number(value))
                ? timestamp(number(value), 1)
                : TIMESTAMP.toText(micros(number(value))));
    add(time + "ZonedTimestamp", ForeignTypes.TIMESTAMPTZ, value -> instant(inMicros(value)));
    add(time + "ZonedTime", ForeignTypes.TIMETZ, LogicalTypes::inMicros);
    add(
        time + "IsoDate",
        ForeignTypes.DATE,
        value ->
            DATE.toText(LocalDate.parse((String) value, DateTimeFormatter.ISO_DATE).toEpochDay()));
    add(
        time + "IsoTime",
        ForeignTypes.TIME,
        value ->
            TIME.toText(
                micros(LocalTime.parse((String) value, DateTimeFormatter.ISO_TIME).toNanoOfDay())));
    add(
        time + "IsoTimestamp",
        ForeignTypes.TIMESTAMP,
        value -> instant(inMicros(value)).replace("+00", ""));
    add(time + "MicroDuration", ForeignTypes.INTERVAL, value -> interval(number(value)));
    add(time + "NanoDuration", ForeignTypes.INTERVAL, value -> interval(micros(number(value))));
    add(time + "Interval", ForeignTypes.INTERVAL, String.class::cast);
    String data = "io.debezium.data.";
    add(data + "Uuid", ForeignTypes.UUID, String.class::cast);
    add(data + "Json", ForeignTypes.JSON, String.class::cast);
    add(
        data + "VariableScaleDecimal",
        BuiltinTypes.NUMERIC,
        value -> {
          Struct decimal = (Struct) value;
          return new BigDecimal(
                  new BigInteger(decimal.getBytes("value")), decimal.getInt32("scale"))
              .toPlainString();
        });
    BY_NAME.put(data + "Bits", new Logical(ForeignTypes.VARBIT, LogicalTypes::bits));
  }

  private LogicalTypes() {}

  static @Nullable Logical of(@Nullable Schema schema) {
    return schema == null || schema.name() == null ? null : BY_NAME.get(schema.name());
  }

  private static void add(String name, int type, Function<Object, String> text) {
    BY_NAME.put(name, new Logical(type, (schema, value) -> text.apply(value)));
  }

  private static String date(Object value) {
    long day = number(value);
    return day == INFINITE_DATE
        ? "infinity"
        : day == MINUS_INFINITE_DATE ? "-infinity" : DATE.toText(day);
  }

  private static String timestamp(long count, int microsEach) {
    return infinite(count)
        ? (count > 0 ? "infinity" : "-infinity")
        : TIMESTAMP.toText(Math.multiplyExact(count, microsEach));
  }

  /** Postgres 14 takes no count of microseconds past 32 bits. */
  private static String interval(long micros) {
    return (micros < 0 ? "-" : "") + TIME.toText(Math.absExact(micros));
  }

  private static boolean infinite(long count) {
    return count >= INFINITE_TIMESTAMP || count <= MINUS_INFINITE_TIMESTAMP;
  }

  private static String instant(String iso) {
    return TIMESTAMPTZ.toText(
        iso.endsWith("Z") || iso.endsWith("infinity")
            ? iso
            : OffsetDateTime.parse(iso).toInstant().toString());
  }

  private static String inMicros(Object value) {
    String iso = (String) value;
    int point = iso.indexOf('.');
    for (int at = point + 1;
        point >= 0 && at < iso.length() && Character.isDigit(iso.charAt(at));
        at++) {
      if (at - point > 6 && iso.charAt(at) != '0') {
        throw tooFine();
      }
    }
    return iso;
  }

  private static long micros(long nanos) {
    if (nanos % 1000 != 0) {
      throw tooFine();
    }
    return nanos / 1000;
  }

  private static Misfit tooFine() {
    return new Misfit(
        "has a part of a microsecond, which Postgres would round. Cut it with a transform");
  }

  /** The lowest bit comes first, and the length is that of the type. */
  private static String bits(Schema schema, Object value) {
    BitSet bits = BitSet.valueOf(ValueCodec.bytes(value));
    int declared =
        Integer.parseInt(
            Objects.requireNonNullElse(schema.parameters(), Map.<String, String>of())
                .getOrDefault("length", "0"));
    StringBuilder text = new StringBuilder();
    for (int i =
            (declared == Integer.MAX_VALUE ? bits.length() : Math.max(declared, bits.length())) - 1;
        i >= 0;
        i--) {
      text.append(bits.get(i) ? '1' : '0');
    }
    return text.toString();
  }

  private static long millis(Object value) {
    return ((java.util.Date) value).toInstant().toEpochMilli();
  }

  private static long number(Object value) {
    return ((Number) value).longValue();
  }
}
