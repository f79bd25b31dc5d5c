package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.pgsluice.harness.stack.Registry;
import io.pgsluice.harness.stack.Replication;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Avro through a real registry, under BACKWARD compatibility. */
@Tag("slow")
class AvroIT {
  private static final Registry REGISTRY = new Registry();

  @AfterAll
  static void stopRegistry() {
    REGISTRY.close();
  }

  @ParameterizedTest
  @MethodSource("io.pgsluice.harness.CasesIT#cases")
  void targetEndsExact(String file) {
    assumeFalse(
        file.equals("retype-with-using.sql"),
        "The registry refuses it, which has a test of its own");
    CasesIT.check(file, AvroIT::withAvro);
  }

  @Test
  void everyValueArrivesExact() {
    TypesIT.check(1, REGISTRY::use);
  }

  @Test
  void migrationsGoThroughAndARefusedRetypeLosesNothing() {
    try (Replication shop =
        withAvro(
            "create table items (id int primary key, n int, old text, gone text); insert into items"
                + " values (1, 1, 'a', 'b')")) {
      shop.start();
      for (String migration :
          List.of(
              "select",
              "truncate items",
              "alter table items add must int not null default 7",
              "alter table items rename old to new",
              "alter table items drop gone",
              "alter table items alter id type bigint")) {
        shop.source()
            .execute(
                migration
                    + "; insert into items (id, n) select coalesce(max(id), 0) + 1, 2 from items");
        shop.awaitEqual();
      }
      shop.source()
          .execute(
              "alter table items alter n type text; insert into items (id, n) values (99, 'text')");
      assertThat(TestStack.awaitFailure(shop.sourceName())).contains("ncompatible");
      shop.source().execute("update items set n = 'meanwhile' where id = 1");
      REGISTRY.exempt(shop.name() + ".public.items-value");
      TestStack.restart(shop.sourceName());
      shop.awaitEqual();
    }
  }

  private static Replication withAvro(String sourceSql) {
    Replication replication = TestStack.replication(sourceSql);
    REGISTRY.use(replication);
    return replication;
  }
}
