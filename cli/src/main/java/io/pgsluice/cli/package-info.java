/** A client of Connect's REST API. */
@NullMarked
package io.pgsluice.cli;

import org.jspecify.annotations.NullMarked;
