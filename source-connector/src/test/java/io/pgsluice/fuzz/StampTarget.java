package io.pgsluice.fuzz;

import static io.pgsluice.fuzz.Oracle.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.wire.RowDecoder;
import io.pgsluice.wire.Stamp;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The input is a row record's stamp. */
public final class StampTarget {

  private static final Pattern FORM = Pattern.compile("v1:([^:]*):([^:]*):([^:]+):([^:]+)");

  private StampTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    Oracle.attempt(() -> parse(text))
        .ifPresent(
            stamp -> {
              Matcher parts = FORM.matcher(text);
              check(
                  parts.matches()
                      && stamp.definition().equals(parts.group(1))
                      && stamp.batch().run().equals(parts.group(2))
                      && stamp.batch().number() == Long.parseLong(parts.group(3))
                      && stamp.sequence() == Long.parseLong(parts.group(4)),
                  "a stamp is its four parts");
              check(
                  stamp.batch().number() >= 0 && stamp.sequence() >= 0, "counts are not negative");
              check(parse(stamp.text()).equals(stamp), "it survives a round trip");
            });
  }

  private static Stamp parse(String text) {
    return RowDecoder.stamp(Map.of("sluice", text)).orElseThrow();
  }
}
