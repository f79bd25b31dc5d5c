package io.pgsluice.sink.ddl;

import static java.util.Objects.requireNonNull;

import io.pgsluice.control.Notice;
import io.pgsluice.model.Ids;
import io.pgsluice.model.Lineage;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.Policy;
import io.pgsluice.sink.layout.ExistingTable;
import io.pgsluice.sink.layout.Names;
import io.pgsluice.sink.ledger.Hold;
import io.pgsluice.sink.ledger.Schemas;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.ledger.TableStates;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps target tables with their source tables through renames, and moves a dead one aside when its
 * name is needed.
 */
public record Tenancy(Session session, TableStates states, Policy policy, TableLock lock) {
  private static final String DROPPED = "__dropped";

  static TableName spare(Session session, TableName table, String ending) {
    return new TableName(
        table.schema(),
        Names.spare(
            table.name(),
            ending,
            name -> ExistingTable.exists(session, new TableName(table.schema(), name))));
  }

  /**
   * Returns the state with the table that the read is to go to, under the wanted name, or with
   * none. {@code earlier} is the lineage of the one that it has.
   */
  public TableState settle(
      TableState state,
      @Nullable Lineage earlier,
      @Nullable Lineage lineage,
      TableName wanted,
      long sequence) {
    TableState.Live live = state.live();
    TableState settled = state;
    if (live != null && !(live.table().equals(wanted) && ExistingTable.exists(session, wanted))) {
      settled = without(state);
    } else if (live != null && earlier != null && lineage != null && lineage.replaces(earlier)) {
      settled = vacate(state, live);
    }
    if (settled.live() != null) {
      return settled;
    }
    Optional<TableState> predecessor =
        lineage == null
            ? Optional.empty()
            : states.of(lineage).stream()
                .filter(
                    other ->
                        !other.source().equals(state.source())
                            && requireNonNull(other.live()).placedAt() < sequence
                            && ExistingTable.exists(session, other.live().table()))
                .max(Comparator.comparingLong(other -> requireNonNull(other.live()).placedAt()));
    states
        .siblingAt(wanted, state.source())
        .filter(
            other ->
                other.gone()
                    && !predecessor.equals(Optional.of(other))
                    && ExistingTable.exists(session, wanted))
        .ifPresent(
            other -> {
              TableName aside = spare(session, wanted, DROPPED);
              move(state, wanted, aside);
              states.save(
                  other.withTable(requireNonNull(other.live()).at(aside, null), other.holds()));
            });
    Optional<TableState> namesake =
        states.formerly(wanted).stream()
            .filter(
                other ->
                    !other.source().equals(state.source())
                        && !predecessor.equals(Optional.of(other))
                        && !ExistingTable.exists(session, wanted)
                        && dependedOn(requireNonNull(other.live()).table()))
            .findAny();
    if (namesake.isPresent()) {
      return reclaim(settled, namesake.get(), wanted);
    }
    return predecessor.isPresent() ? succeed(settled, predecessor.get(), wanted) : settled;
  }

  /** A swap can come as two renames, of which the first took the views and grants along. */
  private TableState reclaim(TableState state, TableState namesake, TableName wanted) {
    TableState.Live live = requireNonNull(namesake.live());
    move(state, live.table(), wanted);
    Obstacle.attempt(session, () -> moveRows(session, wanted, "true", live.table()));
    states.save(namesake.withTable(live.at(live.table(), null), namesake.holds()));
    return state.withTable(live.at(wanted, null), state.holds());
  }

  private boolean dependedOn(TableName table) {
    return session.test(
        """
        select relacl is not null or exists (select from pg_depend
          where refobjid = c.oid and refclassid = 'pg_class'::regclass and classid = 'pg_rewrite'::regclass)
        from pg_class c where oid = to_regclass(?)\
        """,
        Sql.name(table));
  }

  /** A table that takes only some rows gets no index, which they may not fit. */
  static void moveRows(Session session, TableName from, String condition, TableName created) {
    session.execute(
        "create table %2$s (like %1$s %4$s); with moved as (delete from %1$s where %3$s returning *) insert into %2$s table moved"
            .formatted(
                Sql.name(from),
                Sql.name(created),
                condition,
                condition.equals("true")
                    ? "including all excluding generated excluding identity"
                    : ""));
  }

  /** Views and grants belong with the name, so a table that has any stays, and its rows leave. */
  private TableState vacate(TableState state, TableState.Live live) {
    TableName aside = spare(session, live.table(), DROPPED);
    boolean stays = dependedOn(live.table());
    if (stays) {
      Evolution.requireAllowed(state, policy, "Another table has taken its name at the source");
      Obstacle.attempt(session, () -> moveRows(session, live.table(), "true", aside));
    } else {
      move(state, live.table(), aside);
    }
    Map<Boolean, List<Hold>> ofTable =
        state.holds().stream()
            .collect(Collectors.partitioningBy(hold -> hold.kind() == Hold.Kind.TABLE));
    states.save(
        TableState.unknown(
                new TableName(
                    state.source().schema(),
                    Names.spare(
                        aside.name(),
                        "",
                        name ->
                            states.find(new TableName(state.source().schema(), name)).isPresent())))
            .withTable(live.at(aside, null), requireNonNull(ofTable.get(false)))
            .stopped(Notice.GONE));
    return state.withTable(stays ? live : null, requireNonNull(ofTable.get(true)));
  }

  private TableState succeed(TableState state, TableState predecessor, TableName wanted) {
    TableState.Live live = requireNonNull(predecessor.live());
    if (!live.table().equals(wanted)) {
      if (ExistingTable.exists(session, wanted)
          || states.otherOwner(wanted, state.source()).isPresent()) {
        return state;
      }
      move(state, live.table(), wanted);
    }
    if (predecessor.gone()) {
      states.forget(predecessor.source());
    } else {
      states.save(
          predecessor
              .withTable(null, List.of())
              .stopped(Objects.requireNonNullElse(predecessor.reason(), Notice.GONE)));
    }
    return state.withTable(
        live.at(wanted, live.table().equals(wanted) ? live.formerly() : live.table()),
        Stream.concat(
                state.holds().stream(),
                predecessor.holds().stream().filter(hold -> hold.kind() != Hold.Kind.TABLE))
            .toList());
  }

  private void move(TableState mover, TableName from, TableName to) {
    Evolution.requireAllowed(mover, policy, from + " has to become " + to);
    lock.take(from);
    Obstacle.attempt(session, () -> rename(session, from, to));
  }

  /** By way of a name that neither schema has. */
  public static void rename(Session session, TableName from, TableName to) {
    TableName at = from;
    if (!from.schema().equals(to.schema())) {
      String passing = "_sluice_moving_" + Ids.random();
      Schemas.ensure(session, to.schema());
      session.execute(
          "alter table "
              + Sql.name(from)
              + " rename to "
              + passing
              + "; alter table "
              + Sql.name(new TableName(from.schema(), passing))
              + " set schema "
              + Sql.name(to.schema()));
      at = new TableName(to.schema(), passing);
    }
    session.execute("alter table " + Sql.name(at) + " rename to " + Sql.name(to.name()));
  }

  private static TableState without(TableState state) {
    return state.withTable(
        null,
        state.holds().stream()
            .flatMap(
                hold -> hold.kind() == Hold.Kind.TABLE ? Stream.of(hold) : hold.leftOver().stream())
            .toList());
  }
}
