package io.pgsluice.source.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.model.TableName;
import io.pgsluice.source.mask.ColumnMask;
import io.pgsluice.source.mask.Rule;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableMasksTest {
  private static final CatalogMember USERS =
      new CatalogMember(
          1,
          new TableName("logs", "users"),
          1,
          null,
          "f",
          List.of(),
          true,
          true,
          Map.of(),
          List.of());
  private static final CatalogColumn MAIL =
      new CatalogColumn(
          1, "Mail", 25, -1, "text", 25, -1, "text", "", "", null, List.of(), Map.of(), "", 0);

  private static Masking masking(String rules) {
    Map<String, String> settings =
        new HashMap<>(Map.of("name", "p", "mask.key", "sixteen or more characters"));
    Stream.of(rules.split(" "))
        .map(rule -> rule.split("=", 2))
        .forEach(pair -> settings.put("mask." + pair[0], pair[1]));
    return MadeUpTables.selected(settings, 18, USERS, MAIL).selection().masking();
  }

  /** Offsets hold it. */
  @Test
  void termsNeverChange() {
    assertThat(masking("logs.users.mail=hash").terms()).isEqualTo("6a6df51657d18804");
  }

  @ParameterizedTest
  @CsvSource({
    "logs.users.*=none *.*.mail=hash, HASH",
    "logs.users.*=none *.*.*ail=hash, HASH",
    "*.*.*=redact logs.*.*=none, ",
    "logs.*.Mail=none logs.users.Mail=email, EMAIL",
    "logs.*.Mail=none l*.*.Mail=name *.*.Mail=hash, "
  })
  void ruleThatSaysMostWins(String rules, Rule.Kind kind) {
    assertThat(masking(rules).columns().stream().map(ColumnMask::kind).findAny().orElse(null))
        .isEqualTo(kind);
  }
}
