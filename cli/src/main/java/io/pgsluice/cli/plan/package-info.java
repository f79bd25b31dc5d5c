/** What applying a file would do, and doing it. */
@NullMarked
package io.pgsluice.cli.plan;

import org.jspecify.annotations.NullMarked;
