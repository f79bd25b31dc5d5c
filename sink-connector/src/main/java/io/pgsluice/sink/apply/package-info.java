/** Writes changes and finished reads to the target's tables, set-wise. */
@NullMarked
package io.pgsluice.sink.apply;

import org.jspecify.annotations.NullMarked;
