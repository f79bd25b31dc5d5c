/** Tables, rows and positions, free of Kafka and of connections. */
@NullMarked
package io.pgsluice.model;

import org.jspecify.annotations.NullMarked;
