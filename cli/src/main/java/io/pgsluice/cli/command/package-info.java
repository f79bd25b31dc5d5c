/** The command line. */
@NullMarked
package io.pgsluice.cli.command;

import org.jspecify.annotations.NullMarked;
