package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.Barrier;
import io.pgsluice.model.Ids;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.config.MirrorSettings;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.layout.Planner;
import io.pgsluice.sink.ledger.TableStates;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One source's objects on the target, from epoch to epoch. All that counts is stored there; memory
 * only spares reading it.
 */
public final class Mirror {

  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final SinkConfig config;
  private final String prefix;
  private final Supplier<SessionHolder> helpers;
  private final Backoff backoff = new Backoff(System::nanoTime);
  private final WaitLog log = new WaitLog();
  private final Set<String> built = new HashSet<>();
  private Inventory inventory = new Inventory();
  private InventoryStore.Head head = new InventoryStore.Head("unread", "", "");
  private String self = "";
  private long convergedAt = -1;
  private long retriedNanos = System.nanoTime();
  private boolean unfinished;
  private List<Item> toBuild = List.of();
  private long generation;

  /** {@code helpers} gives connections for the work that an epoch's own cannot do. */
  public Mirror(SinkConfig config, String prefix, Supplier<SessionHolder> helpers) {
    this.config = config;
    this.prefix = prefix;
    this.helpers = helpers;
  }

  /** Whether an epoch is worth running although no barrier has come. */
  public boolean restless() {
    return unfinished || (retryDue() && !inventory.settled());
  }

  /** Behind the fence. */
  public Work begin(Session session, TableStates states) {
    InventoryStore store = store(session);
    InventoryStore.Head stored = store.head();
    if (!stored.equals(head) || inventory.mark() > 0) {
      head = stored;
      inventory = store.load();
      convergedAt = -1;
      self = session.text("select current_user");
      new Site(session, inventory).verify(inventory.all());
      if (!head.terms().equals(config.mirror().terms())) {
        inventory
            .all()
            .forEach(
                item ->
                    inventory.put(
                        item.with(item.copy() == null ? null : item.copy().dressedAs(null, -1))
                            .skipping(Exemptions.of(item.wanted(), config))));
      }
    }
    toBuild = List.of();
    return new Work(new Workshop(session, inventory, config, self), states);
  }

  /** After an epoch has committed. */
  public void build(Session session, TableStates states) {
    List<Item> items = toBuild;
    toBuild = List.of();
    if (items.isEmpty()) {
      return;
    }
    InventoryStore.Head known = head;
    // Should this fail, the target has builds that memory lacks.
    head = new InventoryStore.Head("unread", "", "");
    for (Builds.Outcome outcome :
        new Builds(
                new Workshop(session, inventory, config, self),
                store(session),
                states,
                helpers,
                generation)
            .run(items)) {
      inventory.put(outcome.item());
      if (outcome.item().problem() != null) {
        backoff.failed(outcome.item().key(), outcome.tookNanos());
      } else {
        unfinished = true;
      }
    }
    built.addAll(inventory.takeChanged());
    convergedAt = unfinished ? -1 : inventory.changes();
    head = known;
  }

  private boolean retryDue() {
    return System.nanoTime() - retriedNanos > RETRY_NANOS;
  }

  private InventoryStore store(Session session) {
    return new InventoryStore(session, config.name(), prefix);
  }

  /** What one epoch does to the objects. */
  public final class Work {
    private final Workshop shop;
    private final Settler settler;
    private final boolean retries = retryDue() || unfinished;
    private String origin = head.origin();

    private Work(Workshop shop, TableStates states) {
      this.shop = shop;
      this.settler = new Settler(shop, states, backoff);
    }

    public Inventory inventory() {
      return inventory;
    }

    public Backoff backoff() {
      return backoff;
    }

    public Descriptions descriptions() {
      return new Descriptions(inventory, config, backoff);
    }

    /**
     * After a read of the descriptions. Another server's OIDs say nothing of the copies, which are
     * then found by name.
     */
    public void replaceDescriptions(String readFrom, Consumer<Consumer<Row>> read) {
      if (!origin.equals(readFrom)) {
        inventory.all().forEach(item -> inventory.forget(item.key()));
      }
      origin = readFrom;
      descriptions().replace(read);
    }

    public boolean applies() {
      return shop.get(MirrorSettings.APPLY);
    }

    public void beforeRows() {
      if (due() && applies()) {
        new EarlyLabels(shop, prefix, helpers).commit();
        new Convergence(shop, settler).beforeRows();
      }
    }

    /** Whether this epoch has made as many relations as one may. */
    public boolean exhausted() {
      return settler.exhausted();
    }

    /**
     * Makes a table and its partitions ready for a read's rows, or returns why they are not. If
     * {@code whole}, those replace all others.
     */
    public Optional<String> prepare(Item table, boolean whole) {
      if (table.copy() != null) {
        settler.spend();
      }
      settler.again();
      for (Item member : inventory.tree(table)) {
        if (!settler.settle(member.key(), whole)) {
          return Optional.of(
              inventory
                  .find(member.key())
                  .map(
                      known ->
                          (member.equals(table)
                                  ? ""
                                  : "Its partition " + known.wanted().identity() + " waits. ")
                              + known.problem())
                  .orElse(""));
        }
      }
      new Removal(shop).dropUnchecked(table);
      return Optional.empty();
    }

    /** For a table that was mirrored by name until now. */
    public void adopt(Item table) {
      settler.settle(table.key());
    }

    /**
     * Notes that the table has the stream's rows, and builds the index by which changes find them.
     */
    public void filled(Item table, TableName stream) {
      inventory.update(table.key(), item -> item.with(requireNonNull(item.copy()).filled(stream)));
      inventory.dependents(table.key()).stream()
          .filter(item -> item.wanted().key() && table.key().equals(item.wanted().holder()))
          .forEach(key -> settler.settle(key.key(), true));
    }

    /**
     * <b>Foreign keys hold:</b> those of a table that misses changes go, until it has been read
     * again.
     */
    public void stopped(String key, TableName stream) {
      inventory
          .find(key)
          .filter(table -> table.copy() != null && stream.equals(table.copy().filledBy()))
          .ifPresent(
              table -> {
                inventory.put(table.with(requireNonNull(table.copy()).filled(null)));
                new Removal(shop).dropForeignKeys(inventory.root(table));
              });
    }

    public void afterRows(List<Barrier> barriers) {
      boolean due = due();
      if (due && applies()) {
        Planner.repeating(
            shop.session(),
            () -> {
              new Convergence(shop, settler).afterRows();
              return true;
            });
        toBuild =
            Stream.concat(
                    settler.toBuild().stream().map(inventory::get),
                    inventory.pending().stream()
                        .filter(
                            item ->
                                item.dropped() && item.standsAlone() && !backoff.rests(item.key())))
                .toList();
        generation =
            Long.parseLong(
                shop.session()
                    .text(
                        "select generation from pgsluice._sluice_fence where sink = ? and prefix ="
                            + " ?",
                        config.name(),
                        prefix));
      } else if (inventory.changes() != convergedAt && !applies()) {
        new Preview(shop).store(config.name(), prefix);
      }
      new SequenceValues(shop, config.name(), prefix).apply(barriers, settler.shaped());
      unfinished = settler.exhausted();
      retriedNanos = retries ? System.nanoTime() : retriedNanos;
      convergedAt = inventory.changes();
      save();
    }

    private boolean due() {
      return !inventory.settled() && (retries || inventory.changes() != convergedAt);
    }

    private void save() {
      Set<String> changed = inventory.takeChanged();
      changed.addAll(built);
      built.clear();
      if (!changed.isEmpty() || !toBuild.isEmpty()) {
        head = new InventoryStore.Head(Ids.random(), config.mirror().terms(), origin);
        store(shop.session()).save(head, inventory, changed);
      }
      changed.forEach(key -> log.note(key, inventory.find(key)));
    }
  }
}
