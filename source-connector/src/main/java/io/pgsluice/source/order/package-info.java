/** Merges the log and the reads into batches. No I/O. */
@NullMarked
package io.pgsluice.source.order;

import org.jspecify.annotations.NullMarked;
