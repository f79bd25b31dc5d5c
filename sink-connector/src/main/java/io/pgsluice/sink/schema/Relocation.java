package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.model.Ids;
import io.pgsluice.postgres.Sql;
import java.util.Optional;

/** Gives a copy the name and the schema that the source's has. */
record Relocation(Workshop shop, Item item) {
  Site.Found from(Site.Found found) {
    if (hasItsName()) {
      return found;
    }
    Site.Found at = found;
    Description wanted = item.wanted();
    String schema = wanted.schema();
    if (Shaping.OWNED.contains(item.kind())
        && schema != null
        && at.schema() != null
        && !shop.session().test("select quote_ident(?) = ?", schema, at.schema())) {
      // By way of a name that neither schema has.
      shop.sink().run(at.renameSql("_sluice_" + Ids.random()));
      shop.sink()
          .run(
              "ALTER "
                  + shop.site().locate(item, item.oid()).orElseThrow().sql()
                  + " SET SCHEMA "
                  + Sql.name(schema));
      at = shop.site().locate(item, item.oid()).orElseThrow();
    }
    if (!item.is(ObjectKind.DEFAULT) && !(item.is(ObjectKind.TRIGGER) && wanted.parent() != null)) {
      shop.sink().run(at.renameSql(requireNonNull(wanted.name())));
    }
    // Its SQL would otherwise act on whatever has that name.
    if (!hasItsName()) {
      throw new Impediment(Item.WAITS + "a description with its new name.");
    }
    return shop.site().locate(item, item.oid()).orElseThrow();
  }

  private boolean hasItsName() {
    return shop.site().named(item).equals(Optional.of(item.oid()));
  }
}
