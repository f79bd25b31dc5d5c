/** Reading and checking settings as people type them. */
@NullMarked
package io.pgsluice.config;

import org.jspecify.annotations.NullMarked;
