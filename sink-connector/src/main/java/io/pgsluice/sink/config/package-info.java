/** The sink's settings. */
@NullMarked
package io.pgsluice.sink.config;

import org.jspecify.annotations.NullMarked;
