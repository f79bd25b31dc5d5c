/** Row and control records, as Connect's converters see them. */
@NullMarked
package io.pgsluice.wire;

import org.jspecify.annotations.NullMarked;
