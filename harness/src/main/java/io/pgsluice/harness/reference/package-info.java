/** Generates the settings reference and the JSON Schemas. */
@NullMarked
package io.pgsluice.harness.reference;

import org.jspecify.annotations.NullMarked;
