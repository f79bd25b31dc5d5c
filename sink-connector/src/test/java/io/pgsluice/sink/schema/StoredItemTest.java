package io.pgsluice.sink.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.catalog.Description;
import io.pgsluice.model.Json;
import org.junit.jupiter.api.Test;

/**
 * Version 1 of a description and of the item that holds it, as releases have stored them. They must
 * open whole.
 */
class StoredItemTest {
  /** No real object has all of these. */
  private static final String DESCRIPTION =
"""
{"format":1,"kind":"TABLE","address":{"type":"table","names":["s","t"],"arguments":[]},"identity":"s.t","schema":"s","name":"t",
"table":{"schema":"s","name":"root"},"holder":"pg_class:9","parent":"pg_class:8","needs":["pg_namespace:7"],"create":"c","alter":"a","undo":"u","owner":"o",
"grants":[{"column":1,"grantee":"g","grantor":"h","privileges":["SELECT"],"grantable":true}],"customGrants":true,"comments":{"0":"note"},
"labels":[{"column":1,"provider":"p","label":"l"}],"options":[{"column":1,"set":"SET x","reset":"RESET x"}],
"layout":{"columns":[{"number":1,"name":"id","type":"text","baseType":25,"baseModifier":-1,"stamp":"25 -1 100","local":true,"collation":"c",
"generation":"STORED","expression":"e","fill":"f","notNull":{"name":"n","local":true}}],
"width":2,"partitionBy":"LIST (id)","bound":"DEFAULT","condition":"true","parents":["pg_class:6"]},
"values":[{"id":5,"label":"v"}],"role":"r","location":"/d","current":true,"key":true,"inert":true,"ordinaryOwner":true,"unchecked":true,"rows":true,"leftOut":"why"}\
""";

  @Test
  void opensADescription() {
    assertWhole(Description.parse(DESCRIPTION), DESCRIPTION);
  }

  @Test
  void opensAnItem() {
    String stored =
"""
{"key":"pg_class:9","version":4,"wanted":%1$s,"dropped":true,"skipped":"s","problem":"p",
"copy":{"oid":3,"created":true,"shaped":%1$s,"dressed":%1$s,"version":2,"columns":{"1":2},"labels":{"5":"v"},"filledBy":{"schema":"s","name":"t"}}}\
"""
            .formatted(DESCRIPTION);
    assertWhole(Json.read(stored, Item.class), stored);
  }

  @Test
  void refusesALaterDescription() {
    assertThatThrownBy(() -> Description.parse("{\"format\":2}")).hasMessageContaining("Upgrade");
  }

  private static void assertWhole(Object opened, String stored) {
    assertThat(Json.read(Json.write(opened), JsonNode.class))
        .isEqualTo(Json.read(stored, JsonNode.class));
  }
}
