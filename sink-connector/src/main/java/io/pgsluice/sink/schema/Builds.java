package io.pgsluice.sink.schema;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.ObjectKind;
import io.pgsluice.failure.LogContext;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.SessionHolder;
import io.pgsluice.sink.config.MirrorSettings;
import io.pgsluice.sink.ledger.TableStates;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Does the long work between two epochs, on several connections: indexes, constraints, refreshes,
 * databases and tablespaces.
 *
 * @param generation the fence's, as the last epoch left it
 */
record Builds(
    Workshop shop,
    InventoryStore store,
    TableStates states,
    Supplier<SessionHolder> sessions,
    long generation) {
  record Outcome(Item item, long tookNanos) {}

  /** Each is stored by the transaction that makes it. */
  List<Outcome> run(List<Item> items) {
    Queue<Item> queue = new ConcurrentLinkedQueue<>(items);
    Queue<Outcome> outcomes = new ConcurrentLinkedQueue<>();
    int count = Math.min(items.size(), shop.get(MirrorSettings.BUILD_CONNECTIONS));
    List<SessionHolder> holders = Stream.generate(sessions).limit(count).toList();
    ExecutorService threads =
        Executors.newFixedThreadPool(count, LogContext.threads("pgsluice-build"));
    try {
      CompletableFuture.allOf(
              holders.stream()
                  .map(
                      holder ->
                          CompletableFuture.runAsync(
                              () -> {
                                for (Item item = queue.poll(); item != null; item = queue.poll()) {
                                  outcomes.add(build(holder.get(), item));
                                }
                              },
                              threads))
                  .toArray(CompletableFuture<?>[]::new))
          .get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw SluiceException.retriable("The task is stopping");
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } finally {
      threads.shutdown();
      holders.forEach(SessionHolder::close);
    }
    return List.copyOf(outcomes);
  }

  private Outcome build(Session session, Item item) {
    long started = System.nanoTime();
    Workshop own = shop.on(session);
    Item result;
    try {
      if (item.dropped()) {
        own.site()
            .locate(item, item.oid())
            .ifPresent(found -> session.execute(new Removal(own).sql(item, found)));
        return new Outcome(item.with(null).because(null), 0);
      }
      if (item.standsAlone()) {
        session.execute(new Creation(own).sql(item));
      }
      result = session.transaction(() -> make(own, item));
    } catch (Impediment e) {
      result = item.because(e.getMessage());
    } catch (SluiceException e) {
      result = item.because(Impediment.explain(e));
    }
    return new Outcome(result, System.nanoTime() - started);
  }

  private Item make(Workshop own, Item item) {
    Session session = own.session();
    // A zombie must make nothing that its successor does not know of.
    if (!session.test(
        "select generation = ? from pgsluice._sluice_fence where sink = ? and prefix = ? for share",
        generation,
        store.sink(),
        store.prefix())) {
      throw SluiceException.retriable("Another task has applied an epoch");
    }
    Item made;
    if (item.aspect()) {
      String sql =
          own.site()
              .render(requireNonNull(item.wanted().alter()), item.wanted())
              .orElseThrow(() -> new Impediment("What it belongs to is missing."));
      // That lets readers go on, and takes a view that is filled and has a unique index.
      if (!item.is(ObjectKind.REFRESH)
          || item.copy() == null
          || Impediment.attempt(
                  session, () -> own.sink().run(sql.replaceFirst("VIEW ", "VIEW CONCURRENTLY ")))
              .isPresent()) {
        own.asOwner(item, owner -> owner.run(sql));
      }
      made =
          item.with(Item.Copy.of(0, true, item.wanted()).dressedAs(item.wanted(), item.version()));
    } else {
      made = item.with(new Shaping(own, states).create(item));
    }
    new InventoryStore(session, store.sink(), store.prefix()).save(List.of(made.because(null)));
    return made.because(null);
  }
}
