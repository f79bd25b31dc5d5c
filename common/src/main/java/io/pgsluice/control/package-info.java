/** What the control topic carries besides table definitions. */
@NullMarked
package io.pgsluice.control;

import org.jspecify.annotations.NullMarked;
