package io.pgsluice.sink.run;

import static java.util.Objects.requireNonNull;

import io.pgsluice.catalog.Description;
import io.pgsluice.control.Barrier;
import io.pgsluice.control.ReadStep;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.sink.apply.Alterations;
import io.pgsluice.sink.apply.Diverged;
import io.pgsluice.sink.apply.ForeignWriter;
import io.pgsluice.sink.apply.Shadow;
import io.pgsluice.sink.apply.Shadows;
import io.pgsluice.sink.apply.TableWriter;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.ddl.Succession;
import io.pgsluice.sink.epoch.TargetTables;
import io.pgsluice.sink.ledger.Loading;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.mirror.Destinations;
import io.pgsluice.sink.mirror.LateShadows;
import io.pgsluice.sink.mirror.MirrorPlacement;
import io.pgsluice.sink.mirror.MirrorWriter;
import io.pgsluice.sink.schema.Descriptions;
import io.pgsluice.sink.schema.Item;
import io.pgsluice.sink.schema.Mirror;
import io.pgsluice.sink.stage.Entry;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The tables of the mirror layout, for one epoch. */
final class MirrorTables implements TargetTables {
  private static final TableWriter NOWHERE =
      new TableWriter() {
        @Override
        public void write(Entry entry, long sequence) {}

        @Override
        public void flush() {}
      };

  private final PostgresBooks books;
  private final Session session;
  private final SinkConfig config;
  private final Mirror mirror;
  private final Destinations destinations;
  private final LateShadows shadows;

  /** Those that have refused a change, and are not put in place again within this epoch. */
  private final Set<TableName> refusing = new HashSet<>();

  private Mirror.@Nullable Work work;

  MirrorTables(PostgresBooks books, SinkConfig config, Mirror mirror, Destinations destinations) {
    this.books = books;
    this.session = books.session();
    this.config = config;
    this.mirror = mirror;
    this.destinations = destinations;
    this.shadows = new LateShadows(new Shadows(session, config));
  }

  @Override
  public boolean takes(TableName table) {
    return true;
  }

  @Override
  public boolean restless() {
    return mirror.restless();
  }

  @Override
  public void beforeRows() {
    work().beforeRows();
  }

  @Override
  public void afterRows(List<Barrier> barriers) {
    shadows.makeAll();
    work().afterRows(barriers);
  }

  @Override
  public void betweenEpochs() {
    mirror.build(session, books.tableStates());
  }

  @Override
  public void stopped(TableState before) {
    Optional.ofNullable(liveDefinition(before).lineage())
        .ifPresent(lineage -> work().stopped(Item.tableKey(lineage.oid()), before.source()));
  }

  @Override
  public TableWriter writer(TableState state, TableDefinition definition) {
    if (state.source().equals(Description.TABLE)) {
      return describing();
    }
    return placement()
        .live(state, definition)
        .<TableWriter>map(
            table -> new MirrorWriter(session, table, requireNonNull(state.live()).sync().whole()))
        .orElse(NOWHERE);
  }

  @Override
  public ForeignWriter foreignWriter(
      TableState state, Function<String, TableDefinition> definitions, Predicate<String> inOrder) {
    throw SluiceException.fatal(
        "A mirror takes only the topics of pgsluice's source. Take this one out of topics, or use"
            + " target.layout=warehouse");
  }

  @Override
  public TableName createShadow(TableDefinition definition, ReadStep first) {
    return shadows.promise(definition, first);
  }

  @Override
  public Shadow shadow(Loading loading, TableDefinition definition) {
    shadows.make(loading.shadow());
    return new Shadow(session, loading, definition);
  }

  @Override
  public void dropShadow(TableName shadow) {
    shadows.forget(shadow);
    Shadow.drop(session, shadow);
  }

  @Override
  public TableState place(TableState state, TableDefinition definition, long sequence) {
    if (refusing.contains(state.source())) {
      return state;
    }
    Loading loading = requireNonNull(state.loading());
    if (!loading.outcome().whole() || state.source().equals(Description.TABLE)) {
      shadows.make(loading.shadow());
    }
    TableState placed =
        placement().place(state, definition, shadows.unmade(loading.shadow()), sequence);
    if (placed.loading() == null) {
      shadows.forget(loading.shadow());
    }
    return placed;
  }

  /** The descriptions alter the table itself. */
  @Override
  public TableState follow(TableState state, TableDefinition next, long sequence) {
    Optional.ofNullable(state.loading()).map(Loading::shadow).ifPresent(shadows::make);
    TableState followed =
        new Shadows(session, config).follow(state, books::requireDefinition, next);
    TableState.Live live = state.live();
    if (live == null || !state.current() || live.definition().equals(next.id())) {
      return followed;
    }
    return new Succession(liveDefinition(state), next).needsNoRead()
        ? followed.withLive(live.following(next, List.of(), List.of()))
        : followed.stopped(Alterations.REDEFINED);
  }

  /**
   * <b>Loud, and nothing is lost:</b> the changes of a table that refuses one go to a copy, until
   * that can be put in its place.
   */
  @Override
  public TableState evade(TableState state, SluiceException failure, long sequence) {
    destinations.forget();
    if (failure.retriable()
        || state.source().equals(Description.TABLE)
        || !refusing.add(state.source())) {
      return state;
    }
    String reason =
        "Its table refuses a change: "
            + failure.reason()
            + ". Its changes wait in a copy, which is tried again.";
    Loading loading = state.loading();
    if (!state.current() || (loading != null && loading.sync().whole())) {
      return state.stopped(reason);
    }
    if (loading != null) {
      throw new Diverged(state.source(), "Its table refuses a change: " + failure.reason() + ".");
    }
    return placement().standIn(state, liveDefinition(state)).stopped(reason);
  }

  @Override
  public void hurry() {
    throw new IllegalStateException("A mirror commits all tables together");
  }

  @Override
  public TableState attempt(Supplier<TableState> attempt) {
    return shadows.undoable(() -> MirrorPlacement.undoable(session, work().inventory(), attempt));
  }

  private TableWriter describing() {
    Descriptions descriptions = work().descriptions();
    return new TableWriter() {
      @Override
      public void write(Entry entry, long sequence) {
        descriptions.take(entry.change().newRow());
      }

      @Override
      public void flush() {}
    };
  }

  private TableDefinition liveDefinition(TableState state) {
    return books.requireDefinition(requireNonNull(state.live()).definition());
  }

  private MirrorPlacement placement() {
    return new MirrorPlacement(books.tableStates(), config, work(), destinations);
  }

  /** Not before the fence is locked. */
  private Mirror.Work work() {
    work = work == null ? mirror.begin(session, books.tableStates()) : work;
    return work;
  }
}
