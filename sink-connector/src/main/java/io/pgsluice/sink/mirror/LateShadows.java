package io.pgsluice.sink.mirror;

import io.pgsluice.control.ReadStep;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.sink.apply.Shadows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Puts off making one epoch's shadows until they take a row or outlast it, so that an empty table
 * needs none.
 */
public final class LateShadows {
  private final Shadows shadows;
  private Map<TableName, Runnable> unmade = new HashMap<>();

  public LateShadows(Shadows shadows) {
    this.shadows = shadows;
  }

  public TableName promise(TableDefinition definition, ReadStep first) {
    TableName name = shadows.name(definition, first.read());
    unmade.put(name, () -> shadows.create(definition, first.read(), first.sync()));
    return name;
  }

  public boolean unmade(TableName shadow) {
    return unmade.containsKey(shadow);
  }

  public void make(TableName shadow) {
    Optional.ofNullable(unmade.remove(shadow)).ifPresent(Runnable::run);
  }

  public void makeAll() {
    List.copyOf(unmade.keySet()).forEach(this::make);
  }

  public void forget(TableName shadow) {
    unmade.remove(shadow);
  }

  /** For work that the target rolls back if it throws. */
  public <T> T undoable(Supplier<T> work) {
    Map<TableName, Runnable> before = new HashMap<>(unmade);
    try {
      return work.get();
    } catch (RuntimeException e) {
      unmade = before;
      throw e;
    }
  }
}
