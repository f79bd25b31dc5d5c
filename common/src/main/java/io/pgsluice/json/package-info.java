/** A converter for schemaless JSON that builds no tree. */
@NullMarked
package io.pgsluice.json;

import org.jspecify.annotations.NullMarked;
