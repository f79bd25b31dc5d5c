/** How a pipeline is doing. */
@NullMarked
package io.pgsluice.cli.status;

import org.jspecify.annotations.NullMarked;
