/** A throwaway stack on loopback: two Postgres servers, a broker and a Connect worker. */
@NullMarked
package io.pgsluice.harness.stack;

import org.jspecify.annotations.NullMarked;
