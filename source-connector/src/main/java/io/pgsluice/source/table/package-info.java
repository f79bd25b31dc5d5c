/** The selected tables: their definitions, topics and fitness for replication. */
@NullMarked
package io.pgsluice.source.table;

import org.jspecify.annotations.NullMarked;
