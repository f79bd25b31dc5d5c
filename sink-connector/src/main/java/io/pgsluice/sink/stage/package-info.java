/** Records on their way from Kafka to an epoch, held in the target. */
@NullMarked
package io.pgsluice.sink.stage;

import org.jspecify.annotations.NullMarked;
