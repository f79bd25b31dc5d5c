/** Compares source and target while writes go on. */
@NullMarked
package io.pgsluice.cli.verify;

import org.jspecify.annotations.NullMarked;
