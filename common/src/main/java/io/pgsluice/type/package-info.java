/** Postgres' built-in types, and the typed values that stand for their text forms. */
@NullMarked
package io.pgsluice.type;

import org.jspecify.annotations.NullMarked;
