/** Connect's REST API. */
@NullMarked
package io.pgsluice.cli.connect;

import org.jspecify.annotations.NullMarked;
