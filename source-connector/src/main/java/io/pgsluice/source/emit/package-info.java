/** Turns batches into Connect's records, and acknowledgements into barriers. */
@NullMarked
package io.pgsluice.source.emit;

import org.jspecify.annotations.NullMarked;
