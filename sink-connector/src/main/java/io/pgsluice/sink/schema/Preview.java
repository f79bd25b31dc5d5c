package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.ObjectKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Lists the DDL that would make what the target lacks, in an order in which it can run. */
final class Preview {
  private final Workshop shop;
  private final Set<String> seen = new HashSet<>();
  private final List<String> statements = new ArrayList<>();

  /** Owners come last, since a sequence can be tied only to a table with the same one. */
  private final List<String> finishing = new ArrayList<>();

  Preview(Workshop shop) {
    this.shop = shop;
  }

  void store(String sink, String prefix) {
    shop.inventory().pending().forEach(this::add);
    statements.addAll(finishing);
    shop.session()
        .update("delete from pgsluice._sluice_ddl where sink = ? and prefix = ?", sink, prefix);
    shop.session()
        .update(
            "insert into pgsluice._sluice_ddl select ?, ?, position, rtrim(statement, e'; \\n"
                + "') || ';' from unnest(?::text[]) with ordinality s (statement, position)",
            sink,
            prefix,
            statements.toArray(String[]::new));
  }

  private void add(Item item) {
    Description wanted = item.wanted();
    if (item.dropped() || item.copy() != null || item.skipped() != null || !seen.add(item.key())) {
      return;
    }
    List<Item> needs =
        wanted.needs().stream().flatMap(key -> shop.inventory().find(key).stream()).toList();
    needs.forEach(this::add);
    if (item.is(ObjectKind.PASSWORD)
        || wanted.parent() != null
        || needs.size() < wanted.needs().size()
        || new Exemptions(shop).ofRole(item).isPresent()) {
      return;
    }
    if (item.aspect()) {
      statements.add(
          requireNonNull(wanted.alter())
              .formatted(
                  needs.stream()
                      .map(
                          need ->
                              need.wanted().current()
                                  ? shop.session().text("select quote_ident(current_database())")
                                  : need.wanted().identity())
                      .toArray()));
      return;
    }
    if (shop.site().named(item).isPresent()) {
      return;
    }
    Site.Found found = Site.Found.as(wanted);
    Optional.of(new Creation(shop).sql(item))
        .filter(sql -> !sql.isEmpty())
        .ifPresent(statements::add);
    Shaping.ownerSql(shop, item, found).ifPresent(finishing::add);
    if (wanted.partition()) {
      statements.add(
          Parentage.attachSql(wanted, shop.inventory().get(wanted.parents().get(0)).wanted()));
    }
    if (item.catalog().equals("pg_constraint")) {
      return;
    }
    Dressing dressing = new Dressing(shop, item, found, null);
    statements.addAll(dressing.options());
    if (dressing.regrants() && wanted.customGrants()) {
      finishing.addAll(new Grants(shop, item, found).statements(List.of()));
    }
    statements.addAll(dressing.remarks());
  }
}
