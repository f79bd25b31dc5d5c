package io.pgsluice.source.read;

import java.util.Set;
import io.pgsluice.model.Snapshot;

/** The open transactions that have written to a table, and a snapshot from the same moment. */
public record Writers(Set<String> transactions, Snapshot snapshot) {}
