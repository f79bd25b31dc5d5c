/** Takes Connect's records to the stage. */
@NullMarked
package io.pgsluice.sink.intake;

import org.jspecify.annotations.NullMarked;
