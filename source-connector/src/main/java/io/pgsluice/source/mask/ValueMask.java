package io.pgsluice.source.mask;

import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * A rule on a type. Its result depends on the value and the key alone, so columns that matched
 * still do.
 */
public record ValueMask(Rule rule, Mould mould) {
  private static final int HASH_DIGITS = 32;

  /** 96 bits, in which a million million values are unlikely to collide. */
  private static final int DISTINCT_DIGITS = 24;

  private static final int UUID_CHARACTERS = 36;
  private static final int DATE_CHARACTERS = 10;

  /**
   * Whether its results are values of the type. Postgres is the judge of literals that are no text.
   */
  public boolean fits() {
    boolean text = mould.is(Mould.Family.TEXT);
    return switch (rule.kind()) {
      case NONE, NULL -> true;
      case REDACT -> !mould.is(Mould.Family.OTHER);
      case CONSTANT, CHOICE -> !text || rule.literals().stream().allMatch(mould::holds);
      case PARTIAL, NAME, FIRST_NAME, LAST_NAME, EMAIL, PHONE, TEMPLATE -> text;
      case HASH ->
          mould.is(Mould.Family.TEXT, Mould.Family.INTEGER, Mould.Family.UUID, Mould.Family.BYTES);
      case UUID -> mould.is(Mould.Family.UUID) || (text && mould.size() >= UUID_CHARACTERS);
      case NUMBER -> mould.holds(rule.number(0)) && mould.holds(rule.number(1));
      case DATE ->
          mould.is(Mould.Family.DATE, Mould.Family.TIMESTAMP, Mould.Family.TIMESTAMPTZ)
              || (text && mould.size() >= DATE_CHARACTERS);
      case JSON -> text || mould.is(Mould.Family.JSON);
    };
  }

  public boolean keepsDistinct() {
    return rule.kind() == Rule.Kind.UUID
        || (rule.kind() == Rule.Kind.HASH
            && (!mould.is(Mould.Family.TEXT) || mould.size() >= DISTINCT_DIGITS));
  }

  /**
   * For values that are not null. It throws {@link IllegalArgumentException} with why one cannot be
   * masked.
   */
  UnaryOperator<String> with(Supplier<MaskKey> key) {
    Function<String, ByteBuffer> hash = value -> ByteBuffer.wrap(key.get().hash(mould.bare(value)));
    return switch (rule.kind()) {
      case NONE, NULL, TEMPLATE ->
          throw new IllegalStateException(rule + " is no function of one value");
      case REDACT -> always(redacted());
      case CONSTANT -> always(literal(rule.literals().get(0)));
      case PARTIAL ->
          value ->
              mould.fit(partial(mould.bare(value), (int) rule.number(0), (int) rule.number(1)));
      case HASH ->
          mould.is(Mould.Family.INTEGER)
              ? value -> Long.toString(key.get().shuffle(Long.parseLong(value)))
              : value -> digest(hash.apply(value));
      case NAME -> value -> mould.fit(Fakes.name(hash.apply(value)));
      case FIRST_NAME -> value -> mould.fit(Fakes.firstName(hash.apply(value)));
      case LAST_NAME -> value -> mould.fit(Fakes.lastName(hash.apply(value)));
      case EMAIL -> value -> mould.fit(Fakes.email(hash.apply(value)));
      case PHONE -> value -> mould.fit(Fakes.phone(hash.apply(value)));
      case UUID -> value -> literal(uuid(hash.apply(value)));
      case NUMBER -> within(hash, mould::print);
      case DATE -> within(hash, day -> mould.print(LocalDate.ofEpochDay(day)));
      case CHOICE ->
          value ->
              literal(
                  rule.literals()
                      .get(Math.floorMod(hash.apply(value).getLong(), rule.literals().size())));
      case JSON -> {
        JsonMask mask = new JsonMask(rule.paths(), key);
        yield value -> whole(mask.apply(value));
      }
    };
  }

  /** For a result that would be spoilt by cutting it. */
  String whole(String result) {
    if (mould.is(Mould.Family.TEXT) && !mould.holds(result)) {
      throw new IllegalArgumentException(
          "a result is longer than its " + mould.size() + " characters");
    }
    return literal(result);
  }

  private String literal(String text) {
    return mould.is(Mould.Family.TEXT) ? mould.fit(text) : text;
  }

  private UnaryOperator<String> within(
      Function<String, ByteBuffer> hash, LongFunction<String> print) {
    long low = rule.number(0);
    long count = rule.number(1) - low + 1;
    return value -> print.apply(low + Math.floorMod(hash.apply(value).getLong(), count));
  }

  private String redacted() {
    return switch (mould.family()) {
      case INTEGER, DECIMAL -> mould.print(0);
      case DATE, TIMESTAMP, TIMESTAMPTZ -> mould.print(LocalDate.EPOCH);
      case UUID -> new UUID(0, 0).toString();
      case BYTES -> "\\x";
      case BOOLEAN -> "f";
      case JSON, ARRAY -> "{}";
      case TEXT, OTHER -> mould.fit("***");
    };
  }

  @SuppressWarnings("ByteBufferBackingArray") // It wraps the whole hash.
  private String digest(ByteBuffer hash) {
    if (mould.is(Mould.Family.UUID)) {
      return uuid(hash);
    }
    String digits = HexFormat.of().formatHex(hash.array(), 0, HASH_DIGITS / 2);
    return mould.is(Mould.Family.BYTES) ? "\\x" + digits : mould.fit(digits);
  }

  /** With the version and the variant of a random one. */
  private static String uuid(ByteBuffer hash) {
    return new UUID(
            (hash.getLong(0) & ~0xF000L) | 0x4000L, (hash.getLong(8) >>> 2) | Long.MIN_VALUE)
        .toString();
  }

  /** A value that would have nothing hidden is hidden whole. */
  private static String partial(String value, int first, int last) {
    int length = value.codePointCount(0, value.length());
    return length <= first + last
        ? "*".repeat(length)
        : value.substring(0, value.offsetByCodePoints(0, first))
            + "*".repeat(length - first - last)
            + value.substring(value.offsetByCodePoints(value.length(), -last));
  }

  private static UnaryOperator<String> always(String result) {
    return value -> result;
  }
}
