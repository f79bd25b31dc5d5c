/** Pipeline files. */
@NullMarked
package io.pgsluice.cli.document;

import org.jspecify.annotations.NullMarked;
