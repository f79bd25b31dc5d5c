/** The sink connector's entry points. */
@NullMarked
package io.pgsluice.sink;

import org.jspecify.annotations.NullMarked;
