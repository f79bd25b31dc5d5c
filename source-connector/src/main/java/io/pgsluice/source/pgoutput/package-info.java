/** Decodes the log into changes. No I/O. */
@NullMarked
package io.pgsluice.source.pgoutput;

import org.jspecify.annotations.NullMarked;
