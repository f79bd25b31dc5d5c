package io.pgsluice.sink.stage;

import io.pgsluice.control.Barrier;

/** A barrier and its offset in the control topic. */
public record StagedBarrier(long offset, Barrier barrier) {}
