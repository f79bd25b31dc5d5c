package io.pgsluice.sink.schema;

import io.pgsluice.catalog.Layout;
import io.pgsluice.postgres.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Makes a table's columns NOT NULL, which may have to wait for its rows. */
record NotNulls(Workshop shop, Item table) {
  void tighten() {
    Map<String, Present> present =
        Present.columns(shop.session(), table, table.oid()).values().stream()
            .collect(Collectors.toMap(Present::name, column -> column));
    String alter = "ALTER TABLE " + table.wanted().identity();
    List<String> added = new ArrayList<>();
    Map<String, String> names = new LinkedHashMap<>();
    for (Layout.Attribute column : table.wanted().columns()) {
      Layout.NotNull wanted = column.notNull();
      Present had = present.get(column.name());
      if (wanted == null || had == null) {
        continue;
      }
      String name = shop.session().majorVersion() >= 18 ? wanted.name() : null;
      String current = had.notNullName();
      if (!had.notNull() || (current != null && wanted.local() && !had.localNotNull())) {
        added.add(
            name == null || had.notNull()
                ? " ALTER " + Sql.name(column.name()) + " SET NOT NULL"
                : " ADD CONSTRAINT " + Sql.name(name) + " NOT NULL " + Sql.name(column.name()));
      } else if (name != null
          && current != null
          && !name.equals(current)
          && !had.inheritedNotNull()) {
        names.put(current, name);
      }
    }
    Renames.apply(
        names,
        (from, to) ->
            shop.sink()
                .run(alter + " RENAME CONSTRAINT " + Sql.name(from) + " TO " + Sql.name(to)));
    if (!added.isEmpty()) {
      shop.asOwner(table, owner -> owner.run(alter + String.join(",", added)));
    }
  }
}
