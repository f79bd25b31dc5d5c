package io.pgsluice.sink.apply;

import static java.util.Objects.requireNonNull;

import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.postgres.Sql;
import io.pgsluice.sink.config.SinkConfig;
import io.pgsluice.sink.layout.Names;
import io.pgsluice.sink.layout.TargetTable;
import io.pgsluice.sink.ledger.TableState;
import io.pgsluice.sink.ledger.TableStates;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Picks a table's names on the target, given those that other tables have. */
record TargetNames(SinkConfig config, TableStates states) {
  TargetTable target(TableState state, TableDefinition definition, boolean appended) {
    return new TargetTable(
        of(state, definition),
        new Names(config.settings()).columns(definition),
        definition,
        appended,
        Map.of());
  }

  /** A table that is gone, or is this one under its old name, keeps no name from it. */
  TableName of(TableState state, TableDefinition definition) {
    Names names = new Names(config.settings());
    TableName wanted = names.table(state.source());
    TableName apart = names.apart(state.source()).orElse(wanted);
    String lineage = definition.lineage() == null ? "" : definition.lineage().id();
    boolean taken =
        states
            .siblingAt(wanted, state.source())
            .filter(
                other -> !other.gone() && !lineage.equals(requireNonNull(other.live()).lineage()))
            .isPresent();
    return taken || (state.live() != null && state.live().table().equals(apart)) ? apart : wanted;
  }

  Optional<String> collision(TargetTable target) {
    TableName source = target.definition().table();
    Set<String> seen = new HashSet<>();
    for (String column : target.columns()) {
      if (!seen.add(column)) {
        return Optional.of(
            "Two of its columns would be named "
                + column
                + ". Set table."
                + source
                + ".naming to source.");
      }
    }
    return states
        .otherOwner(target.name(), source)
        .map(
            owner ->
                target.name()
                    + " belongs to "
                    + owner.source()
                    + (states.sibling(owner)
                        ? ""
                        : " of prefix " + owner.prefix() + " in connector " + owner.sink())
                    + ". Set table."
                    + source
                    + ".target.table to another name"
                    + (states.sibling(owner)
                        ? ", or naming to source."
                        : ", or if that connector is gone run: DELETE FROM pgsluice._sluice_streams"
                            + " WHERE sink = "
                            + Sql.literal(owner.sink())
                            + " AND prefix = "
                            + Sql.literal(owner.prefix())
                            + ";"));
  }
}
