package io.pgsluice.wire;

import io.pgsluice.control.BatchId;
import io.pgsluice.failure.SluiceException;

/** Places a row record: its definition, its batch, and its sequence within the batch. */
public record Stamp(String definition, BatchId batch, long sequence) {
  private static final String VERSION = "v1:";

  public String text() {
    return stem() + sequence;
  }

  /** The text up to the sequence. */
  String stem() {
    return start(definition) + batch.run() + ':' + batch.number() + ':';
  }

  /** The text up to the run. */
  static String start(String definition) {
    return VERSION + definition + ':';
  }

  static Stamp parse(String text) {
    if (!text.startsWith(VERSION)) {
      throw SluiceException.fatal(
          "A row record has a format that only a later pgsluice knows. Upgrade the sink");
    }
    int run = text.indexOf(':', VERSION.length()) + 1;
    int number = text.indexOf(':', run) + 1;
    int sequence = text.indexOf(':', number) + 1;
    if (run == 0 || number == 0 || sequence == 0) {
      throw damaged();
    }
    return new Stamp(
        text.substring(VERSION.length(), run - 1),
        new BatchId(text.substring(run, number - 1), count(text, number, sequence - 1)),
        count(text, sequence, text.length()));
  }

  private static long count(String text, int from, int to) {
    try {
      long count = Long.parseLong(text, from, to, 10);
      if (count < 0) {
        throw damaged();
      }
      return count;
    } catch (NumberFormatException e) {
      throw damaged();
    }
  }

  private static SluiceException damaged() {
    return SluiceException.fatal("A row record's stamp is damaged, or was not written by pgsluice");
  }
}
