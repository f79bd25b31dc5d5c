package io.pgsluice.harness;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Replication;
import java.util.Collection;

/** What the tests of holds share. */
final class HoldScenes {
  static final String HOLDS = "pgsluice._sluice_holds";
  static final String TABLE =
      """
      create table %1$s (id int primary key, v varchar(4), n int, other text);
      insert into %1$s values (1, 'one', 1, 'a'), (2, 'two', 2, 'a');
      """;

  private HoldScenes() {}

  static String forEach(Collection<String> tables, String sql) {
    return tables.stream().map(sql::formatted).collect(joining(";"));
  }

  static void ask(Replication replication, String call, String condition) {
    assertThat(
            replication
                .target()
                .texts(
                    "select pgsluice." + call + "(id)::text from " + HOLDS + " where " + condition))
        .isNotEmpty();
  }
}
