package io.pgsluice.cli.report;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Quantities and names as people read them. Null gives nothing. */
public final class Words {
  private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB");

  private Words() {}

  public static String number(@Nullable Long value) {
    return value == null ? "" : String.format(Locale.ROOT, "%,d", value);
  }

  public static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }

  public static String bytes(long value) {
    int power = Math.min(UNITS.size(), (Long.SIZE - Long.numberOfLeadingZeros(value) - 1) / 10);
    return power == 0
        ? value + " B"
        : String.format(
            Locale.ROOT, "%.1f %s", value / Math.pow(1024, power), UNITS.get(power - 1));
  }

  public static String seconds(@Nullable Double value) {
    if (value == null) {
      return "";
    }
    long minutes = (long) (value / 60);
    return minutes == 0
        ? String.format(Locale.ROOT, "%.1fs", value)
        : minutes < 60
            ? minutes + "m" + (long) (value % 60) + "s"
            : minutes / 60 + "h" + minutes % 60 + "m";
  }

  /** As it is typed. */
  public static String of(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
