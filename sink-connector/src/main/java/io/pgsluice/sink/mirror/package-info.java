/** Writes rows to a mirror's tables. */
@NullMarked
package io.pgsluice.sink.mirror;

import org.jspecify.annotations.NullMarked;
