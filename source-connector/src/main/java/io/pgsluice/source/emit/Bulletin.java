package io.pgsluice.source.emit;

import static java.util.Objects.requireNonNullElse;

import io.pgsluice.control.SourceReport;
import io.pgsluice.failure.Names;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.wire.ControlRecords;
import io.pgsluice.wire.Conversion;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells what holds the source up, since Connect's status knows only running and failed. It goes to
 * sinks as a control record, and to Connect's REST API as an offset of its own.
 */
public final class Bulletin {
  private static final long REPEAT_MILLIS = 10_000;

  private static final String PARTITION = "report";

  private static final Logger LOG = LoggerFactory.getLogger(Bulletin.class);

  private final String prefix;
  private final Conversion conversion;
  private final InstantSource clock;
  private @Nullable String message;
  private @Nullable String sent;
  private long sentMillis;
  private String unmasked = "";
  private List<String> formerPrefixes = List.of();
  private @Nullable Boolean masked;
  private @Nullable Boolean marked;

  public Bulletin(SourceConfig config, InstantSource clock) {
    this.prefix = config.prefix();
    this.conversion = Conversion.ofValues(config.settings());
    this.clock = clock;
  }

  public static boolean owns(Map<String, ?> sourcePartition) {
    return sourcePartition.containsKey(PARTITION) || sourcePartition.equals(StoredOffsets.MARK);
  }

  /** Keeps these in the mark, for a source that has no resume point of its own yet. */
  public synchronized void follows(List<String> prefixes) {
    formerPrefixes = prefixes;
  }

  /** An empty message says that all is well. */
  public synchronized void post(String latest) {
    message = (latest + " " + unmasked).strip();
  }

  /** For the next post. Tables that lack masks wait, and say so themselves. */
  public synchronized void withhold(List<SourceTable> tables) {
    masked =
        tables.stream()
            .flatMap(table -> Stream.ofNullable(table.selection().restriction()))
            .anyMatch(restriction -> restriction.masks() != null);
    List<String> columns =
        tables.stream()
            .filter(table -> table.problem() == null)
            .flatMap(
                table ->
                    table.selection().masking().withheld().stream()
                        .map(column -> table.name() + "." + column))
            .toList();
    String text =
        columns.isEmpty()
            ? ""
            : "These columns are not sent until they have a mask, which may be none: "
                + Names.listed(columns)
                + ".";
    if (!text.isEmpty() && !text.equals(unmasked)) {
      LOG.warn("{}", text);
    }
    unmasked = text;
  }

  public synchronized List<SourceRecord> due() {
    return Stream.concat(mark().stream(), report().stream()).toList();
  }

  /** Only a record can carry an offset, so this repeats the last report. */
  private Optional<SourceRecord> mark() {
    if (masked == null || masked.equals(marked)) {
      return Optional.empty();
    }
    marked = masked;
    return Optional.of(
        record(
            requireNonNullElse(sent, ""),
            StoredOffsets.MARK,
            masked
                ? StoredOffsets.markOf(
                    Stream.concat(Stream.of(prefix), formerPrefixes.stream()).distinct().toList())
                : null));
  }

  private Optional<SourceRecord> report() {
    if (message == null) {
      return Optional.empty();
    }
    boolean turned = sent == null || sent.isEmpty() != message.isEmpty();
    if (!turned && (message.isEmpty() || clock.millis() - sentMillis < REPEAT_MILLIS)) {
      return Optional.empty();
    }
    sent = message;
    sentMillis = clock.millis();
    return Optional.of(
        record(
            message,
            Map.of(PARTITION, prefix),
            message.isEmpty() ? null : Map.of("message", message)));
  }

  private SourceRecord record(
      String text, Map<String, ?> partition, @Nullable Map<String, ?> offset) {
    SchemaAndValue value = conversion.of(ControlRecords.of(new SourceReport(prefix, text)));
    return new SourceRecord(
        partition, offset, ControlRecords.topic(prefix), 0, value.schema(), value.value());
  }
}
