/** Reads a pipeline's topics. */
@NullMarked
package io.pgsluice.cli.tail;

import org.jspecify.annotations.NullMarked;
