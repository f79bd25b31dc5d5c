/** The demo: a sample shop, replicated under live writes. */
@NullMarked
package io.pgsluice.harness.demo;

import org.jspecify.annotations.NullMarked;
