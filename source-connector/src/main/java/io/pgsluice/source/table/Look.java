package io.pgsluice.source.table;

import io.pgsluice.model.Lsn;
import java.util.List;
import java.util.Set;

/**
 * The selected tables at one moment.
 *
 * @param position past this point of the log, no change predates what was seen
 * @param standby whether the source can write nothing, so that an earlier run may have reached that
 *     point
 * @param emptyLeaves those of the new partitions that have no row
 */
public record Look(
    List<SourceTable> tables, Lsn position, boolean standby, Set<Long> emptyLeaves) {}
