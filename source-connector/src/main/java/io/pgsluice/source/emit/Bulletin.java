package io.pgsluice.source.emit;

import io.pgsluice.control.SourceReport;
import io.pgsluice.source.config.SourceConfig;
import io.pgsluice.source.table.Masking;
import io.pgsluice.source.table.SourceTable;
import io.pgsluice.wire.ControlRecords;
import io.pgsluice.wire.Conversion;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  public Bulletin(SourceConfig config, InstantSource clock) {
    this.prefix = config.prefix();
    this.conversion = Conversion.ofValues(config.settings());
    this.clock = clock;
  }

  public static boolean owns(Map<String, ?> sourcePartition) {
    return sourcePartition.containsKey(PARTITION);
  }

  /** An empty message says that all is well. */
  public synchronized void post(String latest) {
    message = (latest + " " + unmasked).strip();
  }

  /** For the next post. Tables that lack masks wait, and say so themselves. */
  public synchronized void withhold(List<SourceTable> tables) {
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
                + Masking.listed(columns)
                + ".";
    if (!text.isEmpty() && !text.equals(unmasked)) {
      LOG.warn("{}", text);
    }
    unmasked = text;
  }

  public synchronized Optional<SourceRecord> due() {
    if (message == null) {
      return Optional.empty();
    }
    boolean turned = sent == null || sent.isEmpty() != message.isEmpty();
    if (!turned && (message.isEmpty() || clock.millis() - sentMillis < REPEAT_MILLIS)) {
      return Optional.empty();
    }
    sent = message;
    sentMillis = clock.millis();
    SchemaAndValue value = conversion.of(ControlRecords.of(new SourceReport(prefix, message)));
    return Optional.of(
        new SourceRecord(
            Map.of(PARTITION, prefix),
            message.isEmpty() ? null : Map.of("message", message),
            ControlRecords.topic(prefix),
            0,
            value.schema(),
            value.value()));
  }
}
