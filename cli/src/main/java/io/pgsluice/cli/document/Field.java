package io.pgsluice.cli.document;

import io.pgsluice.cli.pipeline.Side;
import io.pgsluice.cli.report.Words;
import io.pgsluice.config.Setting;
import org.jspecify.annotations.Nullable;

/**
 * A field of a document. Checking, rendering, the JSON Schema and the reference all follow from
 * these.
 *
 * @param path its name, after those of the mappings that it is in
 * @param side the connector whose setting it gives; null if the CLI itself acts on it
 */
public record Field(
    String path, Form form, @Nullable Side side, Setting<?> setting, boolean required) {
  /** What it takes. */
  public enum Form {
    TEXT,
    /** A list, or one text with commas. */
    NAMES,
    /** Settings of the connector, by their own names. */
    SETTINGS,
    /** Columns, each with its mask. */
    MASKS,
    STREAMS
  }

  static Field own(String path, Setting<?> setting) {
    return new Field(path, Form.TEXT, null, setting, false);
  }

  static Field own(String path, String documentation) {
    return own(path, Setting.text(path, "", text -> text, documentation));
  }

  static Field source(String path, Setting<?> setting) {
    return new Field(path, Form.TEXT, Side.SOURCE, setting, false);
  }

  static Field sink(String path, Setting<?> setting) {
    return new Field(path, Form.TEXT, Side.SINK, setting, false);
  }

  static Field settings(String path, Side side) {
    return new Field(
        path,
        Form.SETTINGS,
        side,
        own(
                path,
                "Any other settings of the "
                    + Words.of(side)
                    + " connector. An empty value removes a default.")
            .setting(),
        false);
  }

  Field as(Form other) {
    return new Field(path, other, side, setting, required);
  }

  Field needed() {
    return new Field(path, form, side, setting, true);
  }
}
