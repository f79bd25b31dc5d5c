/** What the sink keeps in the target about itself: the fence, and each table's state. */
@NullMarked
package io.pgsluice.sink.ledger;

import org.jspecify.annotations.NullMarked;
