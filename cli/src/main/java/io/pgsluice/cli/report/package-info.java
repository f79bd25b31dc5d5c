/** What a command prints, asks and exits with. */
@NullMarked
package io.pgsluice.cli.report;

import org.jspecify.annotations.NullMarked;
