package io.pgsluice.cli.command;

import java.time.Duration;
import picocli.CommandLine.Option;

/** How long a command waits for the target. */
final class TimeoutOption {
  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "The longest wait for the target, as in 90s. Default: 1h.")
  private Duration longest = Duration.ofHours(1);

  Duration longest() {
    return longest;
  }
}
