package io.pgsluice.cli.command;

import io.pgsluice.cli.report.Terminal;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;

/** A command that has run with no terminal. */
record Ran(int code, String out, String err) {
  static Ran of(String... arguments) {
    return of(new byte[0], arguments);
  }

  static Ran of(byte[] input, String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int code =
        Main.run(
            new Terminal(
                new PrintWriter(out),
                new PrintWriter(err),
                new ByteArrayInputStream(input),
                false,
                Map.of()),
            arguments);
    return new Ran(code, out.toString(), err.toString());
  }
}
