/** Long runs on the real stack, each with a command of its own. */
@NullMarked
package io.pgsluice.harness.trial;

import org.jspecify.annotations.NullMarked;
