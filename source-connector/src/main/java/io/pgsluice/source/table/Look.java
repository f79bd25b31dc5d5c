package io.pgsluice.source.table;

import io.pgsluice.model.Lsn;
import java.util.List;

/**
 * The selected tables at one moment.
 *
 * @param position past this point of the log, no change predates what was seen
 */
public record Look(List<SourceTable> tables, Lsn position) {}
