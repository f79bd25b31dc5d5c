package io.pgsluice.source.table;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.model.Decimals;
import io.pgsluice.model.Json;
import io.pgsluice.source.config.SyncSettings;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the settings make of one table. Positions are those of the catalog's columns.
 *
 * @param kept the positions of the columns that are sent
 * @param declaredKey whether the key is the user's word, and no index
 */
public record Selection(
    SyncSettings.Mode mode,
    List<Integer> kept,
    List<Integer> key,
    boolean declaredKey,
    @Nullable Cursor cursor,
    @Nullable RowFilter filter,
    @Nullable Restriction restriction,
    Masking masking,
    Decimals decimals,
    int generation,
    boolean paused,
    boolean skipsFirstRead) {

  /** A text that changes when a setting calls for a new read. */
  String terms(List<CatalogColumn> columns) {
    return Json.write(
            Arrays.asList(
                mode,
                decimals,
                cursor == null ? null : List.of(cursor.column().number(), cursor.lookback()),
                filter == null
                    ? null
                    : List.of(
                        filter.conditions(),
                        filter.inputs().stream().map(i -> columns.get(i).number()).toList())))
        + masking.terms();
  }

  /** Whether the column at this position is sent as it is. */
  boolean shows(int position) {
    return kept.contains(position) && !masking.masks(kept.indexOf(position));
  }
}
