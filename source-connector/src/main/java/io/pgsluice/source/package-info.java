/** The source connector's entry points. */
@NullMarked
package io.pgsluice.source;

import org.jspecify.annotations.NullMarked;
