package io.pgsluice.cli.command;

import io.pgsluice.cli.document.Declared;
import io.pgsluice.cli.document.Documents;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Terminal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import picocli.CommandLine.Option;

/** Pipeline files. */
final class FileOptions {
  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "A pipeline file, or - for standard input. Can be repeated.")
  private List<Path> files = new ArrayList<>();

  boolean any() {
    return !files.isEmpty();
  }

  List<Declared> pipelines(Terminal terminal) {
    if (files.isEmpty()) {
      throw Refusal.badInput("Pass a pipeline file with -f. To get one: pgsluice discover --help");
    }
    Documents documents = new Documents();
    for (Path file : new LinkedHashSet<>(files)) {
      if (file.toString().equals("-")) {
        documents.add("stdin", terminal.in());
      } else {
        documents.add(file);
      }
    }
    return documents.pipelines();
  }
}
