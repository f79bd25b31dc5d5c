package io.pgsluice.harness.benchmark;

/** CPU seconds of each part of the stack. */
record Cpu(double source, double worker, double broker, double target) {
  double total() {
    return source + worker + broker + target;
  }
}
