/** Describes the schema and the roles to a mirror, and follows the sequences. */
@NullMarked
package io.pgsluice.source.ddl;

import org.jspecify.annotations.NullMarked;
