/** Brings a mirror's objects to their descriptions. */
@NullMarked
package io.pgsluice.sink.schema;

import org.jspecify.annotations.NullMarked;
