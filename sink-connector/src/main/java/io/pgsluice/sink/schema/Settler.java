package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.sink.ledger.TableStates;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Takes pending items as far as they can go, each after those that it needs. It lasts for one
 * transaction.
 */
final class Settler {
  /**
   * A transaction holds a lock on each relation that it makes, and Postgres has room for only some
   * thousands.
   */
  private static final int MOST_CREATIONS = 400;

  private final Workshop shop;
  private final Inventory inventory;
  private final TableStates states;
  private final Backoff backoff;
  private final Map<String, Boolean> visited = new HashMap<>();
  private final Set<String> toBuild = new LinkedHashSet<>();
  private final Set<String> shaped = new HashSet<>();
  private int creations;
  private int successes;

  Settler(Workshop shop, TableStates states, Backoff backoff) {
    this.shop = shop;
    this.inventory = shop.inventory();
    this.states = states;
    this.backoff = backoff;
  }

  /** Starts another pass, in which what has failed is tried again. */
  void again() {
    visited.clear();
    toBuild.clear();
  }

  int successes() {
    return successes;
  }

  boolean exhausted() {
    return creations >= MOST_CREATIONS;
  }

  void spend() {
    creations++;
  }

  /** Those that are ready to be made, outside of the epoch. */
  Set<String> toBuild() {
    return toBuild;
  }

  Set<String> shaped() {
    return shaped;
  }

  /** Returns whether others can depend on it. */
  boolean settle(String key) {
    return settle(key, false);
  }

  /** With {@code now}, a table may be emptied, and an index is built at once. */
  boolean settle(String key, boolean now) {
    Item item = inventory.find(key).orElse(null);
    if (item == null || item.dropped()) {
      return false;
    }
    if (item.skipped() != null) {
      return shop.site().present(item).isPresent();
    }
    if (!item.pending()) {
      return true;
    }
    Boolean known = now ? null : visited.get(key);
    if (known != null) {
      return known;
    }
    // Objects that need each other both wait.
    visited.put(key, false);
    boolean usable = advance(item, now);
    visited.put(key, usable);
    if (usable && item.is(ObjectKind.DOMAIN)) {
      // Postgres adds no check to a domain that an array column uses.
      inventory.dependents(key).stream()
          .filter(other -> other.is(ObjectKind.DOMAIN_CONSTRAINT))
          .forEach(other -> settle(other.key()));
    }
    return usable;
  }

  /** Runs the work, and undoes it in the inventory too if it fails. Returns why it did. */
  Optional<String> attempt(Runnable work) {
    int mark = inventory.mark();
    Optional<String> problem = Impediment.attempt(shop.session(), work);
    problem.ifPresent(failed -> inventory.rollBack(mark));
    return problem;
  }

  private boolean advance(Item seen, boolean now) {
    String key = seen.key();
    Optional<String> waiting =
        seen.wanted().needs().stream()
            .filter(need -> !settle(need))
            .findFirst()
            .map(this::awaiting)
            .or(
                () ->
                    (seen.copy() == null || seen.is(ObjectKind.REFRESH))
                            && seen.followsRows()
                            && !now
                        ? new Rows(inventory).awaitedBy(seen)
                        : Optional.empty());
    if (waiting.isPresent()) {
      inventory.update(key, item -> item.because(waiting.get()));
      return false;
    }
    Item item = inventory.get(key);
    if (backoff.rests(key) && !now) {
      return item.copy() != null && item.copy().shaped().equals(item.wanted());
    }
    Optional<String> exempt = new Exemptions(shop).ofRole(item);
    if (exempt.isPresent()) {
      inventory.put(item.skipping(exempt.get()));
      return true;
    }
    if (!now
        && (item.is(ObjectKind.REFRESH)
            || (item.copy() == null
                && (item.followsRows() || item.standsAlone())
                && item.wanted().parent() == null
                && shop.site().find(item).isEmpty()))) {
      toBuild.add(key);
      return false;
    }
    creations += item.copy() == null && item.catalog().equals("pg_class") ? 1 : 0;
    long started = System.nanoTime();
    Optional<String> refusal = attempt(() -> new Shaping(shop, states).shape(item, now));
    Optional<String> problem = refusal.or(() -> dress(inventory.get(key)));
    inventory.update(key, known -> known.because(problem.orElse(null)));
    if (problem.isPresent()) {
      backoff.failed(key, System.nanoTime() - started);
    } else {
      successes++;
    }
    if (refusal.isEmpty()) {
      shaped.add(key);
    }
    return refusal.isEmpty();
  }

  private String awaiting(String key) {
    return inventory
        .find(key)
        .filter(need -> !need.dropped())
        .map(
            need ->
                Item.WAITS
                    + need.label()
                    + (need.skipped() == null
                        ? "."
                        : ", which is left out. Select that, or create it on the target."))
        .orElse(Item.WAITS + "the description of an object that it needs.");
  }

  /** One statement's failure leaves the others to be done. */
  private Optional<String> dress(Item item) {
    Item.Copy copy = requireNonNull(item.copy());
    List<String> problems = new ArrayList<>();
    Description wanted = item.wanted();
    if (!item.aspect() && !item.is(ObjectKind.DEFAULT_PRIVILEGES)) {
      boolean byName = !wanted.current() && !item.catalog().equals("pg_constraint");
      Site.Found found =
          byName ? Site.Found.as(wanted) : shop.site().locate(item, copy.oid()).orElseThrow();
      Dressing dressing = new Dressing(shop, item, found, copy.dressed());
      if (item.is(ObjectKind.TABLE)) {
        attempt(() -> new NotNulls(shop, item).tighten()).ifPresent(problems::add);
      }
      Consumer<String> run = sql -> attempt(() -> shop.sink().run(sql)).ifPresent(problems::add);
      dressing.options().forEach(run);
      if (dressing.regrants()) {
        Grants grants = new Grants(shop, item, found);
        List<String> holders = grants.holders();
        if (wanted.customGrants() || !holders.isEmpty()) {
          grants.statements(holders).forEach(run);
        }
      }
      dressing.remarks().forEach(run);
    }
    if (problems.isEmpty()) {
      inventory.put(item.with(copy.dressedAs(wanted, item.version())));
    }
    return problems.stream().findFirst();
  }
}
