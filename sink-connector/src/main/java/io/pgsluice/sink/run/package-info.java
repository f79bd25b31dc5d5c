/** The threads and connections of a sink task. */
@NullMarked
package io.pgsluice.sink.run;

import org.jspecify.annotations.NullMarked;
