package io.pgsluice.type;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Column;
import java.util.HashMap;
import java.util.Map;

/**
 * The types that mean the same in every database. Left out are those that name a database's own
 * objects (regclass, aclitem) or cannot be read back (pg_node_tree): they travel as text.
 */
public final class BuiltinTypes {
  public static final int TEXT = 25;
  public static final int NUMERIC = 1700;

  private record Builtin(String name, String sql, ValueType valueType) {}

  private static final Map<Integer, Builtin> BY_OID = new HashMap<>();

  static {
    add("bool", 16, 1000, ValueType.BOOLEAN);
    add("bytea", 17, 1001, ValueType.BYTES);
    add("int2", 21, 1005, ValueType.INT16);
    add("int4", 23, 1007, ValueType.INT32);
    add("int8", 20, 1016, ValueType.INT64);
    add("oid", 26, 1028, ValueType.INT64);
    add("float4", 700, 1021, ValueType.FLOAT32);
    add("float8", 701, 1022, ValueType.FLOAT64);
    add("numeric", NUMERIC, 1231, ValueType.DECIMAL);
    add("date", 1082, 1182, ValueType.DATE);
    add("time", 1083, 1183, ValueType.TIME);
    add("timestamp", 1114, 1115, ValueType.TIMESTAMP);
    add("timestamptz", 1184, 1185, ValueType.TIMESTAMPTZ);
    add("uuid", 2950, 2951, ValueType.UUID);
    add("json", 114, 199, ValueType.JSON);
    add("jsonb", 3802, 3807, ValueType.JSON);
    add("char", 18, 1002);
    add("name", 19, 1003);
    add("int2vector", 22, 1006);
    add("text", TEXT, 1009);
    add("tid", 27, 1010);
    add("xid", 28, 1011);
    add("cid", 29, 1012);
    add("oidvector", 30, 1013);
    add("xml", 142, 143);
    add("point", 600, 1017);
    add("lseg", 601, 1018);
    add("path", 602, 1019);
    add("box", 603, 1020);
    add("polygon", 604, 1027);
    add("line", 628, 629);
    add("cidr", 650, 651);
    add("circle", 718, 719);
    add("macaddr8", 774, 775);
    add("money", 790, 791);
    add("macaddr", 829, 1040);
    add("inet", 869, 1041);
    add("bpchar", 1042, 1014);
    add("varchar", 1043, 1015);
    add("interval", 1186, 1187);
    add("timetz", 1266, 1270);
    add("bit", 1560, 1561);
    add("varbit", 1562, 1563);
    add("refcursor", 1790, 2201);
    add("txid_snapshot", 2970, 2949);
    add("pg_lsn", 3220, 3221);
    add("tsvector", 3614, 3643);
    add("tsquery", 3615, 3645);
    add("int4range", 3904, 3905);
    add("numrange", 3906, 3907);
    add("tsrange", 3908, 3909);
    add("tstzrange", 3910, 3911);
    add("daterange", 3912, 3913);
    add("int8range", 3926, 3927);
    add("jsonpath", 4072, 4073);
    add("int4multirange", 4451, 6150);
    add("nummultirange", 4532, 6151);
    add("tsmultirange", 4533, 6152);
    add("tstzmultirange", 4534, 6153);
    add("datemultirange", 4535, 6155);
    add("int8multirange", 4536, 6157);
    add("pg_snapshot", 5038, 5039);
    add("xid8", 5069, 271);
  }

  private BuiltinTypes() {}

  /** The column as it travels: under its own type if that is built in, and else as text. */
  public static Column column(String name, int type, int modifier, boolean generated) {
    return BY_OID.containsKey(type)
        ? new Column(name, type, modifier, generated)
        : new Column(name, TEXT, -1, generated);
  }

  /** The type's name with no modifier, so that a cast to it never cuts or rounds. */
  public static String sqlName(Column column) {
    return of(column).sql();
  }

  /** Its name in {@code pg_type}, with brackets for an array; empty if it is not built in. */
  public static String name(long type) {
    Builtin known = BY_OID.get((int) type);
    return known == null ? "" : known.name();
  }

  public static void requireKnown(Column column) {
    of(column);
  }

  static ValueType valueType(Column column) {
    return of(column).valueType();
  }

  private static Builtin of(Column column) {
    Builtin type = BY_OID.get(column.type());
    if (type == null) {
      throw SluiceException.fatal(
          "Column "
              + column.name()
              + " has type "
              + column.type()
              + ", which only a later pgsluice knows. Upgrade the sink");
    }
    return type;
  }

  private static void add(String name, int oid, int arrayOid) {
    add(name, oid, arrayOid, ValueType.TEXT);
  }

  private static void add(String name, int oid, int arrayOid, ValueType valueType) {
    String sql = "pg_catalog.\"" + name + "\"";
    BY_OID.put(oid, new Builtin(name, sql, valueType));
    BY_OID.put(arrayOid, new Builtin(name + "[]", sql + "[]", ValueType.TEXT));
  }
}
