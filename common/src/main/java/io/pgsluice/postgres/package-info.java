/** Connections, quoting and the COPY text format. */
@NullMarked
package io.pgsluice.postgres;

import org.jspecify.annotations.NullMarked;
