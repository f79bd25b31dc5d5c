/** The publication, the slot and its stream, and the checks that they can be had. */
@NullMarked
package io.pgsluice.source.slot;

import org.jspecify.annotations.NullMarked;
