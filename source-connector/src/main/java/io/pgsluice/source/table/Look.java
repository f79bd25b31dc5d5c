package io.pgsluice.source.table;

import java.util.List;
import io.pgsluice.model.Lsn;

/**
 * The selected tables at one moment.
 *
 * @param position past this point of the log, no change predates what was seen
 */
public record Look(List<SourceTable> tables, Lsn position) {}
