package io.pgsluice.fuzz;

import static io.pgsluice.fuzz.Oracle.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.postgres.Dsn;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.postgresql.Driver;

/** The input is a DSN, and then a database's name in each form of DSN. Nothing connects. */
public final class DsnTarget {

  private DsnTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    parse(text)
        .ifPresent(
            dsn -> {
              Properties driver = asDriverReads(dsn);
              for (String host : driver.getProperty("PGHOST").split(",", -1)) {
                check(
                    host.matches("[^\\[\\]:]+|\\[[^\\[\\]]+\\]"), "a host is a name or an address");
              }
              String database = driver.getProperty("PGDBNAME", "");
              check(database.indexOf(0) < 0, "a name has no NUL");
              check(
                  !database.contains("\uFFFD")
                      || text.contains("\uFFFD")
                      || text.matches("(?is).*%EF%BF%BD.*"),
                  "no character is replaced");
              check(
                  Dsn.parse("jdbc:postgresql://" + dsn).toString().equals(dsn.toString()),
                  "it survives a round trip");
            });
    if (!text.isEmpty() && text.indexOf(0) < 0) {
      String encoded = URLEncoder.encode(text, UTF_8);
      for (String form :
          List.of(
              "jdbc:postgresql://h/" + encoded,
              "postgres://h/" + encoded.replace("+", "%20"),
              "host=h dbname='" + text.replace("\\", "\\\\").replace("'", "\\'") + "'")) {
        check(
            text.equals(asDriverReads(Dsn.parse(form)).getProperty("PGDBNAME")),
            "any name reaches the driver");
      }
    }
  }

  private static Optional<Dsn> parse(String text) {
    try {
      return Optional.of(Dsn.parse(text));
    } catch (IllegalArgumentException e) {
      check(e.getStackTrace()[0].getClassName().equals(Dsn.class.getName()), "the message is ours");
      check(
          e.getCause() == null && !e.getMessage().contains(Oracle.SECRET),
          "an error quotes no password");
      return Optional.empty();
    }
  }

  private static Properties asDriverReads(Dsn dsn) {
    Properties given = new Properties();
    given.setProperty("password", "x"); // Or the driver would look in the user's password file.
    Properties read = Driver.parseURL("jdbc:postgresql://" + dsn, given);
    check(read != null, "the driver takes the URL");
    return read;
  }
}
