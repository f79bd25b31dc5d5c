package io.pgsluice.harness;

import static java.util.stream.Collectors.joining;

import io.pgsluice.model.Json;
import io.pgsluice.model.Lsn;
import io.pgsluice.postgres.Sql;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/** Generates literals of Postgres' built-in types, with a bias to the edges. */
final class Values {
  private static final int[] CHARACTERS =
      "aZ09 \t\n\r\\\"',;{}()[]%_$<>&N\u0001\u000b\u007féß中\ufeff🦦".codePoints().toArray();

  private final Random random;
  private final Map<String, Supplier<String>> byType = new LinkedHashMap<>();

  Values(long seed) {
    random = new Random(seed);
    numbers();
    temporals();
    strings();
    geometry();
    others();
    ranges();
  }

  List<String> types() {
    return List.copyOf(byType.keySet());
  }

  /** An SQL expression of the type, sometimes null. */
  String scalar(String type) {
    return Sql.literal(random.nextInt(12) == 0 ? null : byType.get(type).get()) + "::" + type;
  }

  String array(String type) {
    String element = Sql.list(1 + random.nextInt(3), i -> scalar(type));
    return switch (random.nextInt(6)) {
      case 0 -> "'{}'";
      case 1 -> "null";
      // A vector is an array itself, so ARRAY[] would add a dimension to it.
      default ->
          type.endsWith("vector") && !type.equals("tsvector")
              ? Sql.literal("{\"" + byType.get(type).get() + "\",NULL}")
              : random.nextBoolean()
                  ? "array[" + element + "]"
                  : "array_fill(" + scalar(type) + ", '{2,2}', '{-1,3}')";
    };
  }

  private void numbers() {
    add("bool", () -> pick("t", "f"));
    add("int2", () -> pick("-32768", "32767", "" + (short) random.nextInt()));
    add("int4", () -> pick("-2147483648", "2147483647", "" + random.nextInt()));
    add("int8", () -> pick("" + Long.MIN_VALUE, "" + Long.MAX_VALUE, "" + random.nextLong()));
    add(
        "float4",
        () ->
            often(
                "" + Float.intBitsToFloat(random.nextInt()),
                "NaN",
                "Infinity",
                "-Infinity",
                "-0",
                "1e-45",
                "7.038531e-26",
                "100"));
    add(
        "float8",
        () ->
            often(
                "" + Double.longBitsToDouble(random.nextLong()),
                "NaN",
                "Infinity",
                "-Infinity",
                "-0",
                "5e-324",
                "2e23",
                "100"));
    add("numeric", () -> often(decimal(40, 40), "NaN", "Infinity", "-Infinity", "1.500", "1e300"));
    add("numeric(12,2)", () -> often(decimal(10, 2), "NaN", "0", "100"));
    add("numeric(38,10)", () -> often(decimal(28, 10), "NaN", "0.0000000001", "1e27"));
    add("numeric(25,0)", () -> decimal(24, 0));
    add("numeric(20,20)", () -> often("0." + digits(20), "1e-20"));
    add("money", () -> often(decimal(16, 2), "-92233720368547758.08"));
    for (String type : List.of("oid", "xid", "cid")) {
      add(type, () -> Integer.toUnsignedString(random.nextInt()));
    }
    add("xid8", () -> "" + (random.nextLong() >>> 1));
  }

  private void temporals() {
    add(
        "date",
        () ->
            often(
                date() + era(),
                "infinity",
                "-infinity",
                "5874897-12-31",
                "4714-11-24 BC",
                "0001-12-31 BC",
                "1582-10-10"));
    add("time", () -> often(time(), "24:00", "00:00", "23:59:59.999999"));
    add("time(2)", this::time);
    add("timetz", () -> time() + pick("+00", "-15:59", "+05:45:30"));
    for (String type : List.of("timestamp", "timestamptz", "timestamp(3)")) {
      add(
          type,
          () ->
              often(
                  date() + " " + time() + pick("", "+09", "-03:30") + era(),
                  "infinity",
                  "-infinity",
                  "294276-12-31 23:59:59.001",
                  "294247-01-10 00:00",
                  "0001-01-01 00:00 BC",
                  "1969-12-31 23:59:59.999"));
    }
    add(
        "interval",
        () ->
            small()
                + " months "
                + small()
                + " days "
                + random.nextInt()
                + " seconds "
                + small()
                + " microseconds");
    add("interval day to second(1)", () -> small() + " days " + time());
  }

  private void strings() {
    for (String type :
        List.of("text", "varchar", "varchar(20)", "char(16)", "bpchar", "name", "refcursor")) {
      add(type, () -> often(text(), "", "\\N", "NULL", "\\."));
    }
    add("\"char\"", () -> pick("a", "", "\\", " ", "\""));
    add("bytea", () -> "\\x" + HexFormat.of().formatHex(bytes(random.nextInt(12))));
    add("uuid", () -> HexFormat.of().formatHex(bytes(16)));
    for (String type : List.of("json", "jsonb")) {
      add(
          type,
          () ->
              pick(
                  "null",
                  Json.write(text()),
                  "{\"a\":  1.10, \"a\": [" + random.nextLong() + "e30]}",
                  Json.write(Map.of(text(), List.of(text())))));
    }
    add("jsonpath", () -> pick("$", "strict $.a[*] ? (@ > " + small() + ")", "$.\"b c\".type()"));
    add("xml", () -> pick("", "plain text", "<a b='" + small() + "'>\n\té&amp;\\</a>", "<x/><y/>"));
    add("tsvector", () -> pick("", "a:1A,3 'b c':" + (1 + random.nextInt(9999)), "'it''s' é"));
    add("tsquery", () -> pick("a & !b", "'x y':*AB <" + random.nextInt(9) + "> é | z"));
    add("bit(5)", () -> bits(5));
    add("varbit", () -> bits(random.nextInt(70)));
  }

  private void geometry() {
    add("point", this::point);
    add("lseg", () -> "[" + point() + "," + point() + "]");
    add("box", () -> point() + "," + point());
    add("path", () -> pick("[%s]", "(%s)").replace("%s", point() + "," + point()));
    add("polygon", () -> "(" + point() + "," + point() + "," + point() + ")");
    add("line", () -> "{1," + random.nextGaussian() + "," + random.nextGaussian() + "}");
    add("circle", () -> "<" + point() + "," + random.nextDouble() + ">");
  }

  private void others() {
    add(
        "inet",
        () ->
            pick(
                "10.0.0." + random.nextInt(256),
                "192.0.2.7/" + random.nextInt(33),
                "2001:db8::" + random.nextInt(9999) + "/64"));
    add("cidr", () -> pick("10." + random.nextInt(256) + ".0.0/16", "2001:db8::/32"));
    add("macaddr", () -> HexFormat.ofDelimiter(":").formatHex(bytes(6)));
    add("macaddr8", () -> HexFormat.ofDelimiter(":").formatHex(bytes(8)));
    add("tid", () -> "(" + random.nextInt(1 << 30) + "," + random.nextInt(60_000) + ")");
    add("pg_lsn", () -> new Lsn(random.nextLong()).toString());
    for (String type : List.of("pg_snapshot", "txid_snapshot")) {
      add(type, () -> "10:" + (20 + random.nextInt(99)) + ":" + pick("", "10,14"));
    }
    for (String type : List.of("int2vector", "oidvector")) {
      add(type, () -> "1 " + random.nextInt(30_000));
    }
    add("aclitem", () -> pick("=r/postgres", "postgres=arw*/postgres"));
    add("regclass", () -> pick("pg_class", "pg_type"));
    add("regcollation", () -> pick("\"C\"", "\"POSIX\""));
    add("regconfig", () -> pick("english", "simple"));
    add("regdictionary", () -> pick("english_stem", "simple"));
    add("regnamespace", () -> pick("public", "pg_catalog"));
    add("regoper", () -> pick("||/", "|/"));
    add("regoperator", () -> pick("+(int4,int4)", "=(text,text)"));
    add("regproc", () -> pick("now", "pi"));
    add("regprocedure", () -> pick("abs(int4)", "now()"));
    add("regrole", () -> pick("postgres", "pg_monitor"));
    add("regtype", () -> pick("int4", "text[]"));
  }

  private void ranges() {
    Map<String, Supplier<String>> bounds = new LinkedHashMap<>();
    bounds.put("int4", () -> "" + small());
    bounds.put("int8", () -> "" + random.nextInt());
    bounds.put("num", () -> decimal(9, 9));
    bounds.put("date", this::date);
    bounds.put("ts", () -> "\"" + date() + " " + time() + "\"");
    bounds.put("tstz", () -> "\"" + date() + " " + time() + "+02\"");
    bounds.forEach(
        (name, bound) -> {
          Supplier<String> range =
              () -> pick("empty", "(,)", "[" + bound.get() + ",)", "(," + bound.get() + "]");
          add(name + "range", range);
          add(name + "multirange", () -> pick("{}", "{" + range.get() + "," + range.get() + "}"));
        });
  }

  private void add(String type, Supplier<String> literal) {
    byType.put(type, literal);
  }

  private String pick(String... options) {
    return options[random.nextInt(options.length)];
  }

  private String often(String usual, String... edges) {
    return random.nextInt(3) == 0 ? pick(edges) : usual;
  }

  private int small() {
    return random.nextInt(2000) - 1000;
  }

  private String digits(int most) {
    return random
        .ints(1 + random.nextInt(most), 0, 10)
        .mapToObj(Integer::toString)
        .collect(joining());
  }

  private String decimal(int whole, int fraction) {
    return pick("", "-") + digits(whole) + (fraction == 0 ? "" : "." + digits(fraction));
  }

  private String date() {
    return "%04d-%02d-%02d"
        .formatted(1 + random.nextInt(4000), 1 + random.nextInt(12), 1 + random.nextInt(28));
  }

  private String era() {
    return pick("", "", " BC");
  }

  private String time() {
    return "%02d:%02d:%02d.%s"
        .formatted(random.nextInt(24), random.nextInt(60), random.nextInt(60), digits(6));
  }

  private String text() {
    int[] points =
        random.ints(random.nextInt(14), 0, CHARACTERS.length).map(i -> CHARACTERS[i]).toArray();
    return new String(points, 0, points.length);
  }

  private byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  private String bits(int count) {
    return random.ints(count, 0, 2).mapToObj(Integer::toString).collect(joining());
  }

  private String point() {
    return "(" + random.nextGaussian() + "," + random.nextGaussian() * 1e15 + ")";
  }
}
