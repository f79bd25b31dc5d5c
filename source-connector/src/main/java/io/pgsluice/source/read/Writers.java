package io.pgsluice.source.read;

import io.pgsluice.model.Snapshot;
import java.util.Set;

/** The open transactions that have written to a table, and a snapshot from the same moment. */
public record Writers(Set<String> transactions, Snapshot snapshot) {}
