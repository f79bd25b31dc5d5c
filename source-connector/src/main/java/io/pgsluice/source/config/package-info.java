/** The source's settings. */
@NullMarked
package io.pgsluice.source.config;

import org.jspecify.annotations.NullMarked;
