package io.pgsluice.source.mask;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.datafaker.Faker;

/**
 * Realistic values. Datafaker is too slow to ask for each row, so it fills lists once, and a hash
 * picks from those.
 */
final class Fakes {
  private static final int EACH = 4096;
  private static final Faker FAKER = new Faker(Locale.US, new Random(1));
  private static final List<String> FIRST_NAMES = list(FAKER.name()::firstName);
  private static final List<String> LAST_NAMES = list(FAKER.name()::lastName);
  private static final List<String> AREA_CODES =
      list(() -> FAKER.phoneNumber().phoneNumberNational().replaceAll("\\D", "").substring(0, 3));
  private static final List<String> DOMAINS = List.of("example.com", "example.org", "example.net");

  private Fakes() {}

  static String firstName(ByteBuffer hash) {
    return pick(FIRST_NAMES, hash.getLong(0));
  }

  static String lastName(ByteBuffer hash) {
    return pick(LAST_NAMES, hash.getLong(8));
  }

  static String name(ByteBuffer hash) {
    return firstName(hash) + " " + lastName(hash);
  }

  /** These domains take no mail. */
  static String email(ByteBuffer hash) {
    return (firstName(hash) + "." + lastName(hash))
            .replace("'", "")
            .replace(' ', '-')
            .toLowerCase(Locale.ROOT)
        + Math.floorMod(hash.getInt(16), 1000)
        + "@"
        + pick(DOMAINS, hash.getLong(24));
  }

  /** These numbers are kept for fiction. */
  static String phone(ByteBuffer hash) {
    return pick(AREA_CODES, hash.getLong(0))
        + "-555-0"
        + (100 + Math.floorMod(hash.getInt(8), 100));
  }

  private static String pick(List<String> values, long hash) {
    return values.get(Math.floorMod(hash, values.size()));
  }

  private static List<String> list(Supplier<String> next) {
    return Stream.generate(next).limit(EACH).toList();
  }
}
