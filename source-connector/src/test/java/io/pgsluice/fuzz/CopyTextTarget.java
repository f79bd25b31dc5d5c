package io.pgsluice.fuzz;

import static io.pgsluice.fuzz.Oracle.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Row;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The input is a line of COPY text, and then the text of a row's cells. */
public final class CopyTextTarget {

  private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(.?)");

  private CopyTextTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String line = new String(input, UTF_8);
    String[] cells = line.split("\t", -1);
    for (int columns = Math.max(1, cells.length - 1); columns <= cells.length + 1; columns++) {
      int wanted = columns;
      Oracle.attempt(() -> parse(input, wanted))
          .ifPresent(
              row -> {
                check(wanted == cells.length, "each cell is a column");
                check(Arrays.equals(line.getBytes(UTF_8), input), "the line is UTF-8");
                for (int i = 0; i < wanted; i++) {
                  check(
                      row.cell(i) == null
                          ? cells[i].equals("\\N")
                          : row.cell(i).equals(unescape(cells[i])),
                      "a cell has its text");
                }
              });
    }
    Row row = Row.of(cells);
    ByteSink out = row.putLine(new ByteSink().put('\\'));
    check(
        Arrays.equals(
            Row.ofCheckedLine(out.array(), 1, out.size(), cells.length).copyOfCells(), cells),
        "a row survives a round trip");
  }

  /** A row looks at its cells only when asked. */
  private static Row parse(byte[] line, int columns) {
    Row row = Row.ofCheckedLine(line, 0, line.length, columns);
    check(row.copyOfCells().length == columns, "it has a cell for each column");
    return row;
  }

  private static String unescape(String cell) {
    return ESCAPE
        .matcher(cell)
        .replaceAll(
            escape -> {
              int known = escape.group(1).isEmpty() ? -1 : "bfnrtv\\".indexOf(escape.group(1));
              check(known >= 0, "an escape is one that COPY writes");
              return Matcher.quoteReplacement("\b\f\n\r\t\013\\".substring(known, known + 1));
            });
  }
}
