package io.pgsluice.source.read;

import io.pgsluice.model.Key;
import io.pgsluice.model.Lsn;
import java.util.Optional;

/**
 * A table's highest key under one snapshot; empty if it had no row.
 *
 * @param watermark every transaction that the snapshot sees committed before this
 */
public record LastKey(Optional<Key> key, Lsn watermark) {}
