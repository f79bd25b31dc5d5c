/** Tables as the source's catalog describes them. */
@NullMarked
package io.pgsluice.catalog;

import org.jspecify.annotations.NullMarked;
