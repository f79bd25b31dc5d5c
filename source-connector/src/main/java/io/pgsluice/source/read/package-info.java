/** Queries on the source's tables: chunks, scans, and the cells that the log leaves out. */
@NullMarked
package io.pgsluice.source.read;

import org.jspecify.annotations.NullMarked;
