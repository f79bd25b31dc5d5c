package io.pgsluice.cli.report;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows of text in aligned columns. */
public final class Grid {
  private final List<List<String>> rows = new ArrayList<>();

  public Grid(String... headings) {
    rows.add(List.of(headings));
  }

  /** A null is an empty cell. */
  public void add(@Nullable Object... cells) {
    rows.add(
        Arrays.stream(cells)
            .map(cell -> cell == null ? "" : cell.toString().replace('\n', ' '))
            .toList());
  }

  /** With no rows it prints nothing. */
  public void print(Terminal terminal) {
    if (rows.size() == 1) {
      return;
    }
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(
                column ->
                    rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow())
            .toArray();
    StringJoiner text = new StringJoiner("\n");
    for (List<String> row : rows) {
      text.add(
          IntStream.range(0, widths.length)
              .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - row.get(i).length()))
              .collect(joining("  "))
              .stripTrailing());
    }
    terminal.print(text.toString());
  }
}
