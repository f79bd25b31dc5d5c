/** The threads of a source task. */
@NullMarked
package io.pgsluice.source.run;

import org.jspecify.annotations.NullMarked;
