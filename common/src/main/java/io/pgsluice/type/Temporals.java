package io.pgsluice.type;

import java.time.LocalDate;

/** Finite dates and times, between Postgres' ISO text in UTC and counts from 1970 or midnight. */
final class Temporals {
  static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final String BC = " BC";

  private Temporals() {}

  /** The day of a date or a timestamp. */
  static long epochDay(String text) {
    int dash = text.indexOf('-');
    int year = Integer.parseInt(text, 0, dash, 10);
    return LocalDate.of(
            text.endsWith(BC) ? 1 - year : year,
            twoDigits(text, dash + 1),
            twoDigits(text, dash + 4))
        .toEpochDay();
  }

  /** The time of day of a time or a timestamp. */
  static long microOfDay(String text) {
    int at = text.indexOf(':') - 2;
    long seconds =
        twoDigits(text, at) * 3600L + twoDigits(text, at + 3) * 60L + twoDigits(text, at + 6);
    long micros = seconds * 1_000_000;
    if (at + 8 < text.length() && text.charAt(at + 8) == '.') {
      int unit = 100_000;
      for (int i = at + 9; i < text.length() && Character.isDigit(text.charAt(i)); i++) {
        micros += (long) (text.charAt(i) - '0') * unit;
        unit /= 10;
      }
    }
    return micros;
  }

  static String date(long epochDay) {
    LocalDate date = LocalDate.ofEpochDay(epochDay);
    return appendDate(new StringBuilder(), date).append(era(date)).toString();
  }

  static String time(long microOfDay) {
    return appendTime(new StringBuilder(), microOfDay).toString();
  }

  static String timestamp(long epochMicros) {
    LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(epochMicros, MICROS_PER_DAY));
    StringBuilder text = appendDate(new StringBuilder(32), date).append(' ');
    return appendTime(text, Math.floorMod(epochMicros, MICROS_PER_DAY))
        .append(era(date))
        .toString();
  }

  /** ISO 8601 for a timestamptz. The infinities keep their names. */
  static String toIso(String text) {
    int space = text.indexOf(' ');
    if (space < 0) {
      return text;
    }
    boolean ordinaryYear = space == 10 && !text.endsWith(BC);
    String date =
        ordinaryYear ? text.substring(0, space) : LocalDate.ofEpochDay(epochDay(text)).toString();
    return date + 'T' + text.substring(space + 1, text.indexOf('+', space)) + 'Z';
  }

  static String fromIso(String iso) {
    int t = iso.indexOf('T');
    if (t < 0) {
      return iso;
    }
    String time = iso.substring(t + 1, iso.length() - 1);
    if (t == 10 && !iso.startsWith("0000")) {
      return iso.substring(0, t) + ' ' + time + "+00";
    }
    LocalDate date = LocalDate.parse(iso.substring(0, t));
    return appendDate(new StringBuilder(), date) + " " + time + "+00" + era(date);
  }

  private static String era(LocalDate date) {
    return date.getYear() > 0 ? "" : BC;
  }

  private static StringBuilder appendDate(StringBuilder text, LocalDate date) {
    pad(text, date.getYear() > 0 ? date.getYear() : 1 - date.getYear(), 1000).append('-');
    pad(text, date.getMonthValue(), 10).append('-');
    return pad(text, date.getDayOfMonth(), 10);
  }

  private static StringBuilder appendTime(StringBuilder text, long microOfDay) {
    long seconds = microOfDay / 1_000_000;
    pad(text, seconds / 3600, 10).append(':');
    pad(text, seconds / 60 % 60, 10).append(':');
    pad(text, seconds % 60, 10);
    if (microOfDay % 1_000_000 != 0) {
      pad(text.append('.'), microOfDay % 1_000_000, 100_000);
      while (text.charAt(text.length() - 1) == '0') {
        text.setLength(text.length() - 1);
      }
    }
    return text;
  }

  private static StringBuilder pad(StringBuilder text, long number, int highestPlace) {
    for (int place = highestPlace; place > 1 && place > number; place /= 10) {
      text.append('0');
    }
    return text.append(number);
  }

  private static int twoDigits(String text, int at) {
    return (text.charAt(at) - '0') * 10 + text.charAt(at + 1) - '0';
  }
}
