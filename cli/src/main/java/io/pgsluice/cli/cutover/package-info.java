/** Makes a mirror the primary. */
@NullMarked
package io.pgsluice.cli.cutover;

import org.jspecify.annotations.NullMarked;
