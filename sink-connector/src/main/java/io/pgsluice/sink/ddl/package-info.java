/** Makes a target table follow its source's changes, or holds them. */
@NullMarked
package io.pgsluice.sink.ddl;

import org.jspecify.annotations.NullMarked;
