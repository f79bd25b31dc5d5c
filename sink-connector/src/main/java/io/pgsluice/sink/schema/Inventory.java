package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.ObjectKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A mirror's items, in memory. Changes are journalled, so that they can be rolled back with the
 * target's.
 */
public final class Inventory {
  private record Undo(String key, @Nullable Item earlier) {}

  private static final Comparator<Item> IN_ORDER =
      Comparator.comparing(Item::kind).thenComparingLong(Item::version);

  private final Map<String, Item> items = new HashMap<>();
  private final Set<String> pending = new HashSet<>();
  private final Set<String> schemas = new HashSet<>();
  private final Map<String, String> byTargetOid = new HashMap<>();

  /** For each key, those that have ever needed it. */
  private final Map<String, Set<String>> needers = new HashMap<>();

  private final List<Undo> journal = new ArrayList<>();
  private long changes;

  public Optional<Item> find(@Nullable String key) {
    return Optional.ofNullable(items.get(key));
  }

  Item get(String key) {
    return requireNonNull(items.get(key));
  }

  List<Item> all() {
    return items.values().stream().sorted(IN_ORDER).toList();
  }

  List<Item> pending() {
    return pending.stream().map(this::get).sorted(IN_ORDER).toList();
  }

  public boolean empty() {
    return items.isEmpty();
  }

  /** Whether any schema is to be mirrored. */
  public boolean hasSchemas() {
    return !schemas.isEmpty();
  }

  boolean settled() {
    return pending.isEmpty();
  }

  /** The one whose copy this is. */
  Optional<Item> holding(String catalog, long oid) {
    return find(byTargetOid.get(catalog + ":" + oid));
  }

  /** Those whose copy or description needs it. */
  List<Item> dependents(String key) {
    return needers.getOrDefault(key, Set.of()).stream()
        .flatMap(other -> find(other).stream())
        .filter(item -> needs(item).anyMatch(key::equals))
        .sorted(IN_ORDER)
        .toList();
  }

  /** The same at any remove, by way of those that pass. Each comes before what it needs. */
  List<Item> dependents(String key, Predicate<Item> wanted) {
    List<Item> found = new ArrayList<>();
    collect(key, wanted, new HashSet<>(Set.of(key)), found);
    return found;
  }

  /** The root of a partition, as it is described. */
  Item root(Item table) {
    return table.wanted().partition()
        ? find(table.wanted().parents().get(0)).map(this::root).orElse(table)
        : table;
  }

  /** A table, and then its partitions. */
  List<Item> tree(Item table) {
    return Stream.concat(
            Stream.of(table),
            dependents(table.key()).stream()
                .filter(
                    item ->
                        !item.dropped()
                            && item.wanted().partition()
                            && item.wanted().parents().contains(table.key()))
                .flatMap(partition -> tree(partition).stream()))
        .toList();
  }

  void put(Item item) {
    if (!item.equals(items.get(item.key()))) {
      journal.add(new Undo(item.key(), set(item.key(), item)));
    }
  }

  void update(String key, UnaryOperator<Item> change) {
    put(change.apply(get(key)));
  }

  void forget(String key) {
    journal.add(new Undo(key, set(key, null)));
  }

  /** Rises with each change. */
  public long changes() {
    return changes;
  }

  public int mark() {
    return journal.size();
  }

  public void rollBack(int mark) {
    while (journal.size() > mark) {
      Undo undo = journal.remove(journal.size() - 1);
      set(undo.key(), undo.earlier());
    }
  }

  /** The keys that have changed since it was last asked. */
  Set<String> takeChanged() {
    Set<String> keys = journal.stream().map(Undo::key).collect(Collectors.toSet());
    journal.clear();
    return keys;
  }

  private void collect(String key, Predicate<Item> wanted, Set<String> seen, List<Item> found) {
    for (Item item : dependents(key)) {
      if (wanted.test(item) && seen.add(item.key())) {
        collect(item.key(), wanted, seen, found);
        found.add(item);
      }
    }
  }

  private @Nullable Item set(String key, @Nullable Item item) {
    changes++;
    Item earlier = item == null ? items.remove(key) : items.put(key, item);
    pending.remove(key);
    schemas.remove(key);
    if (earlier != null && earlier.copy() != null) {
      byTargetOid.remove(earlier.catalog() + ":" + earlier.oid(), key);
    }
    if (item != null) {
      if (item.pending()) {
        pending.add(key);
      }
      if (item.is(ObjectKind.SCHEMA) && item.wanted().leftOut() == null) {
        schemas.add(key);
      }
      if (item.copy() != null) {
        byTargetOid.put(item.catalog() + ":" + item.oid(), key);
      }
      needs(item).forEach(need -> needers.computeIfAbsent(need, first -> new HashSet<>()).add(key));
    }
    return earlier;
  }

  private static Stream<String> needs(Item item) {
    return Stream.concat(
        item.wanted().needs().stream(),
        item.copy() == null ? Stream.empty() : item.copy().shaped().needs().stream());
  }
}
