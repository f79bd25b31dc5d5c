/** Times pgsluice and its peers side by side, from source table to target table. */
@NullMarked
package io.pgsluice.harness.benchmark;

import org.jspecify.annotations.NullMarked;
