package io.pgsluice.type;

import io.pgsluice.model.Column;
import java.util.Map;
import java.util.Set;

/** Tells the type changes under which every value is still the same value. */
public final class Widening {
  private static final Map<String, Integer> DIGITS = Map.of("int2", 5, "int4", 10, "int8", 19);
  private static final Map<String, Set<String>> WIDER =
      Map.of(
          "int2",
          Set.of("int4", "int8", "float4", "float8"),
          "int4",
          Set.of("int8", "float8"),
          "float4",
          Set.of("float8"));

  /** Those whose modifier is an upper limit. */
  private static final Set<String> LIMITED =
      Set.of("varchar", "varchar[]", "varbit", "time", "timetz", "timestamp", "timestamptz");

  private static final int MICROSECONDS = 6;

  private Widening() {}

  public static boolean holds(Column from, Column to) {
    String narrow = BuiltinTypes.name(from.type());
    String wide = BuiltinTypes.name(to.type());
    if (wide.equals("text") || (wide.equals("varchar") && to.modifier() == -1)) {
      return true;
    }
    if (from.type() != to.type()) {
      return WIDER.getOrDefault(narrow, Set.of()).contains(wide)
          || (wide.equals("numeric")
              && DIGITS.containsKey(narrow)
              && (to.modifier() == -1
                  || (size(to).scale() >= 0 && size(to).digits() >= DIGITS.get(narrow))));
    }
    if (wide.startsWith("time") && to.modifier() == MICROSECONDS) {
      return true;
    }
    if (to.modifier() == -1 || from.modifier() == -1 || from.modifier() == to.modifier()) {
      return to.modifier() == -1 || from.modifier() != -1;
    }
    return wide.equals("numeric")
        ? size(to).scale() >= size(from).scale() && size(to).digits() >= size(from).digits()
        : LIMITED.contains(wide) && to.modifier() > from.modifier();
  }

  private static NumericSize size(Column numeric) {
    return NumericSize.of(numeric.modifier());
  }
}
