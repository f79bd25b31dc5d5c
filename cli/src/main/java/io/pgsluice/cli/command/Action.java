package io.pgsluice.cli.command;

import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Terminal;

/** A command, once picocli has filled in its options. */
interface Action {
  Exit run(Terminal terminal);
}
