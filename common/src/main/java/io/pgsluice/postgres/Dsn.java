package io.pgsluice.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.CharacterCodingException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

/**
 * Where a database is, from a {@code postgres://} URL, a keyword/value string or a JDBC URL. No
 * message quotes its text.
 */
public final class Dsn {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final Pattern URL =
      Pattern.compile(
          "(?is)postgres(?:ql)?://(?:([^:@/?]*)(?::([^/?]*))?@)?([^/?@]*)(?:/([^?@]*))?(?:\\?(.*))?");
  private static final Pattern HOST = Pattern.compile("(?s)(\\[[^\\]]+\\]|[^:]*)(?::(.*))?");
  private static final Pattern KEYWORD =
      Pattern.compile(
          "(?s)\\G\\s*(\\w+)\\s*=\\s*(?:'((?:[^'\\\\]|\\\\.)*+)'|((?:[^\\s'\\\\]|\\\\.)*+))(?=\\s|$)");
  private static final Map<String, String> DRIVER_NAMES =
      Map.of(
          "application_name", "ApplicationName",
          "connect_timeout", "connectTimeout",
          "target_session_attrs", "targetServerType",
          "channel_binding", "channelBinding",
          "gssencmode", "gssEncMode",
          "sslnegotiation", "sslNegotiation");
  private static final Map<String, String> SERVER_TYPES =
      Map.of(
          "read-write",
          "primary",
          "read-only",
          "secondary",
          "standby",
          "secondary",
          "prefer-standby",
          "preferSecondary");

  private final String url;
  private final Map<String, String> properties;
  private final Duration timeout;

  private Dsn(String url, Map<String, String> properties, Duration timeout) {
    this.timeout = timeout;
    this.url = url;
    this.properties = Map.copyOf(properties);
  }

  /** Throws {@link IllegalArgumentException} with what is wrong. */
  public static Dsn parse(String typed) {
    String text = typed.strip();
    if (text.regionMatches(true, 0, "jdbc:", 0, 5)) {
      return fromKeywords(urlKeywords(text.substring(5), true));
    }
    return fromKeywords(
        text.matches("(?s)[\\w+]+://.*") ? urlKeywords(text, false) : keywords(text));
  }

  /** An empty one leaves the DSN's own. */
  public Dsn withPassword(String password) {
    return password.isEmpty() ? this : with("password", password);
  }

  /** For a session whose queries return none of the columns that its own DDL alters. */
  public Dsn keepingPlansOverDdl() {
    return with("flushCacheOnDdl", "false");
  }

  private Dsn with(String property, String value) {
    Map<String, String> merged = new HashMap<>(properties);
    merged.put(property, value);
    return new Dsn(url, merged, timeout);
  }

  public Dsn withTimeout(Duration silence) {
    return new Dsn(url, properties, silence);
  }

  /** Empty if it is the role's name. */
  public String database() {
    return URLDecoder.decode(url.substring(url.lastIndexOf('/') + 1), UTF_8);
  }

  public Dsn withDatabase(String other) {
    return new Dsn(
        url.substring(0, url.lastIndexOf('/') + 1) + URLEncoder.encode(other, UTF_8),
        properties,
        timeout);
  }

  /** How long a connection may be silent without cause. */
  public Duration timeout() {
    return timeout;
  }

  /** Connects with the user's properties over the defaults, and the required ones over both. */
  Connection connect(Map<String, String> defaults, Map<String, String> required)
      throws SQLException {
    Properties all = new Properties();
    Stream.of(defaults, properties, required).forEach(all::putAll);
    // Not DriverManager: it would keep the plugin's class loader, and may pick another plugin's
    // driver.
    return requireNonNull(new Driver().connect(url, all));
  }

  Map<String, String> properties() {
    return properties;
  }

  /** The passwords that it holds, by property. */
  public Map<String, String> secrets() {
    Map<String, String> secrets = new HashMap<>(properties);
    secrets.keySet().retainAll(Set.of("password", "sslpassword"));
    return secrets;
  }

  /** A URL that {@link #parse} takes, without the {@link #secrets}. */
  public String withoutSecrets() {
    Map<String, String> rest = new TreeMap<>(properties);
    rest.keySet().removeAll(secrets().keySet());
    String user = rest.remove("user");
    StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
    rest.forEach((name, value) -> query.add(name + "=" + URLEncoder.encode(value, UTF_8)));
    return ("postgres://"
            + (user == null ? "" : URLEncoder.encode(user, UTF_8) + "@")
            + this
            + query)
        .replace("+", "%20");
  }

  /** The hosts and the database. */
  @Override
  public String toString() {
    return url.substring("jdbc:postgresql://".length());
  }

  private static Map<String, String> urlKeywords(String text, boolean plusIsSpace) {
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      throw new IllegalArgumentException(
          "Write it as postgres://user@host:5432/database, with any of / ? @ % in a part"
              + " percent-encoded");
    }
    Map<String, String> keywords = new HashMap<>();
    Map.of(1, "user", 2, "password", 4, "dbname")
        .forEach(
            (group, keyword) -> {
              if (url.group(group) != null) {
                keywords.put(keyword, decode(url.group(group), plusIsSpace));
              }
            });
    StringJoiner hosts = new StringJoiner(",");
    StringJoiner ports = new StringJoiner(",");
    for (String address : url.group(3).split(",", -1)) {
      Matcher host = HOST.matcher(address);
      if (host.matches()) {
        hosts.add(host.group(1));
        ports.add(Objects.requireNonNullElse(host.group(2), ""));
      }
    }
    keywords.put("host", hosts.toString());
    keywords.put("port", ports.toString());
    for (String parameter : Objects.requireNonNullElse(url.group(5), "").split("&", -1)) {
      String[] pair = parameter.split("=", 2);
      if (!parameter.isEmpty()) {
        keywords.put(pair[0], pair.length == 2 ? decode(pair[1], plusIsSpace) : "");
      }
    }
    return keywords;
  }

  private static String decode(String part, boolean plusIsSpace) {
    // One character for each byte, since URLDecoder would replace bytes that are not UTF-8.
    String bytes = new String(part.getBytes(UTF_8), ISO_8859_1);
    try {
      String decoded =
          URLDecoder.decode(plusIsSpace ? bytes : bytes.replace("+", "%2B"), ISO_8859_1);
      return UTF_8.newDecoder().decode(ISO_8859_1.encode(decoded)).toString();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "A % in the URL is not followed by two hex digits. Write % as %25");
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException("A percent-encoded part of the URL is not UTF-8");
    }
  }

  private static Map<String, String> keywords(String text) {
    Map<String, String> keywords = new HashMap<>();
    Matcher pair = KEYWORD.matcher(text);
    int end = 0;
    while (pair.find()) {
      String value = pair.group(2) != null ? pair.group(2) : pair.group(3);
      keywords.put(pair.group(1).toLowerCase(Locale.ROOT), value.replaceAll("(?s)\\\\(.)", "$1"));
      end = pair.end();
    }
    if (end == 0 || end < text.length()) {
      throw new IllegalArgumentException(
          "Write it as postgres://user@host:5432/database, as host=... dbname=... user=... with"
              + " single quotes around a value that has spaces, or as a JDBC URL");
    }
    return keywords;
  }

  private static Dsn fromKeywords(Map<String, String> keywords) {
    if (keywords.values().stream().anyMatch(value -> value.indexOf(0) >= 0)) {
      throw new IllegalArgumentException("It has a NUL character, which Postgres does not take");
    }
    String[] hosts = take(keywords, "host").split(",", -1);
    String[] ports = take(keywords, "port").split(",", -1);
    if (ports.length != 1 && ports.length != hosts.length) {
      throw new IllegalArgumentException("Give one port, or one for each host");
    }
    String database = take(keywords, "dbname");
    StringJoiner addresses = new StringJoiner(",");
    for (int i = 0; i < hosts.length; i++) {
      addresses.add(address(hosts[i].strip(), ports[Math.min(i, ports.length - 1)].strip()));
    }
    Map<String, String> properties = new HashMap<>();
    keywords.forEach(
        (keyword, value) ->
            properties.put(
                driverName(keyword),
                keyword.equals("target_session_attrs")
                    ? SERVER_TYPES.getOrDefault(value, value)
                    : value));
    return new Dsn(
        "jdbc:postgresql://" + addresses + "/" + URLEncoder.encode(database, UTF_8),
        properties,
        DEFAULT_TIMEOUT);
  }

  private static String address(String host, String port) {
    if (!host.matches("[\\w.:%-]+|\\[[\\w.:%-]+\\]")) {
      throw new IllegalArgumentException(
          "It needs a host name or address; Unix sockets are not supported");
    }
    if (!port.isEmpty() && !(port.matches("[1-9]\\d{0,4}") && Integer.parseInt(port) <= 65_535)) {
      throw new IllegalArgumentException(
          "The port must be a number from 1 to 65535. If the password has any of / ? @,"
              + " percent-encode it or use the password setting");
    }
    return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host)
        + ":"
        + (port.isEmpty() ? "5432" : port);
  }

  /** An ignored parameter could be a misspelt sslmode, so unknown ones are refused. */
  private static String driverName(String keyword) {
    String wanted = DRIVER_NAMES.getOrDefault(keyword, keyword);
    return Arrays.stream(PGProperty.values())
        .map(PGProperty::getName)
        .filter(wanted::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "One of its parameters is unknown. Use host, port, dbname, user, password,"
                        + " options, sslmode, sslrootcert, sslcert, sslkey, "
                        + String.join(", ", new TreeSet<>(DRIVER_NAMES.keySet()))
                        + " or a pgjdbc property"));
  }

  private static String take(Map<String, String> keywords, String keyword) {
    return Objects.requireNonNullElse(keywords.remove(keyword), "");
  }
}
