/** Replaces values before they reach Kafka. It knows nothing of tables or settings. */
@NullMarked
package io.pgsluice.source.mask;

import org.jspecify.annotations.NullMarked;
