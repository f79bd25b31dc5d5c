/** The names and shapes of warehouse tables. */
@NullMarked
package io.pgsluice.sink.layout;

import org.jspecify.annotations.NullMarked;
