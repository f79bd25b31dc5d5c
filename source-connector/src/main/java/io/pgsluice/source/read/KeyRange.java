package io.pgsluice.source.read;

import io.pgsluice.model.Key;
import org.jspecify.annotations.Nullable;

/** The keys above {@code after}, or from the first, up to and including {@code through}. */
public record KeyRange(@Nullable Key after, Key through) {}
