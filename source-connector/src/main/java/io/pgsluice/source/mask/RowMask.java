package io.pgsluice.source.mask;

import static java.util.Objects.requireNonNull;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Change;
import io.pgsluice.model.Row;
import io.pgsluice.model.RowBuilder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Masks the rows of one definition. For one thread.
 *
 * <p>A null stays null, and an unchanged cell unchanged. A template sees other columns as they are
 * sent.
 */
public final class RowMask {
  private record Single(ColumnMask column, UnaryOperator<String> function) {}

  private record Template(ColumnMask column, List<String> texts) {}

  private final List<Single> singles = new ArrayList<>();
  private final List<Template> templates = new ArrayList<>();
  private final BitSet masked = new BitSet();

  public RowMask(List<ColumnMask> columns, Supplier<MaskKey> key) {
    for (ColumnMask column : columns) {
      masked.set(column.position());
      if (column.kind() == Rule.Kind.TEMPLATE) {
        templates.add(new Template(column, column.mask().rule().texts()));
      } else if (column.kind() != Rule.Kind.NULL) {
        singles.add(new Single(column, column.mask().with(key)));
      }
    }
  }

  /** Throws a bad row that names the column. */
  public Change of(Change change) {
    Row before = change.before();
    Row after = change.after();
    return masked.isEmpty()
        ? change
        : new Change(
            change.definition(),
            change.op(),
            before == null ? null : of(before),
            after == null ? null : of(after),
            change.commit());
  }

  public Row of(Row row) {
    @Nullable String[] results = new String[row.size()];
    BitSet unchanged = row.unchangedColumns();
    ColumnMask current = null;
    try {
      for (Single single : singles) {
        current = single.column();
        String cell = row.cell(current.position());
        results[current.position()] = cell == null ? null : single.function().apply(cell);
      }
      for (Template template : templates) {
        current = template.column();
        if (current.inputs().stream()
            .anyMatch(input -> row.unchanged(input) && row.isNull(input))) {
          // The row was gone when its values were fetched, and that change follows.
          unchanged.set(current.position());
        } else if (!row.isNull(current.position())) {
          results[current.position()] = fill(template, row, results);
        }
      }
    } catch (IllegalArgumentException e) {
      throw SluiceException.ofRow(
          "the mask of column "
              + requireNonNull(current).name()
              + " failed, since "
              + e.getMessage()
              + ". Correct the value or the mask");
    }
    RowBuilder built = new RowBuilder(row.lineLength() + 64);
    for (int i = 0; i < results.length; i++) {
      if (masked.get(i)) {
        built.add(results[i]);
      } else {
        built.add(row, i);
      }
    }
    return built.build().withUnchanged(unchanged);
  }

  private String fill(Template template, Row row, @Nullable String[] results) {
    StringBuilder text = new StringBuilder(template.texts().get(0));
    List<Integer> inputs = template.column().inputs();
    for (int i = 0; i < inputs.size(); i++) {
      int input = inputs.get(i);
      text.append(
              Objects.requireNonNullElse(masked.get(input) ? results[input] : row.cell(input), ""))
          .append(template.texts().get(i + 1));
    }
    return template.column().mask().whole(text.toString());
  }
}
