/** What the connectors show over JMX and OpenTelemetry. */
@NullMarked
package io.pgsluice.metrics;

import org.jspecify.annotations.NullMarked;
