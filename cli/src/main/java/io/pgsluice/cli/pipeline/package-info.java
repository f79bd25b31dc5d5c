/** A pipeline's two connectors and two databases. */
@NullMarked
package io.pgsluice.cli.pipeline;

import org.jspecify.annotations.NullMarked;
