package io.pgsluice.cli.command;

import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Terminal;
import picocli.AutoComplete;
import picocli.CommandLine;

@CommandLine.Command(
    name = "completion",
    description = "Prints a script that completes commands and options, for bash and zsh.",
    footer = "  source <(pgsluice completion)")
final class CompletionCommand implements Action {
  @Override
  public Exit run(Terminal terminal) {
    terminal.out().print(AutoComplete.bash("pgsluice", Main.parser()));
    return Exit.DONE;
  }
}
