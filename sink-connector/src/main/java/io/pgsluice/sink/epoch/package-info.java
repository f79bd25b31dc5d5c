/** Decides what an epoch takes, and applies it in one transaction. */
@NullMarked
package io.pgsluice.sink.epoch;

import org.jspecify.annotations.NullMarked;
