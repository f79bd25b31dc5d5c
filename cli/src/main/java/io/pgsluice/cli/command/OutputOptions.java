package io.pgsluice.cli.command;

import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Terminal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Option;

/** The form of a report. */
final class OutputOptions {
  enum Form {
    TEXT,
    JSON
  }

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORM",
      description = "text, the default, or json.")
  private Form form = Form.TEXT;

  void show(Terminal terminal, Object report, Runnable text) {
    if (json()) {
      terminal.json(report);
    } else {
      text.run();
    }
  }

  /** For a command whose report is what it did. */
  Exit done(Terminal terminal, String pipeline, List<String> steps) {
    show(
        terminal,
        new TreeMap<>(Map.of("name", pipeline, "done", steps)),
        () -> steps.forEach(terminal::print));
    return Exit.DONE;
  }

  boolean json() {
    return form == Form.JSON;
  }
}
