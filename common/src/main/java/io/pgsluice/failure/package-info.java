/** Failures, and the one place that decides whether to try again. */
@NullMarked
package io.pgsluice.failure;

import org.jspecify.annotations.NullMarked;
