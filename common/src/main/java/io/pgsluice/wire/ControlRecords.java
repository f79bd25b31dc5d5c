package io.pgsluice.wire;

import io.pgsluice.control.Barrier;
import io.pgsluice.control.SourceReport;
import io.pgsluice.control.Span;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableDefinition;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** The values on the control topic: a version, a kind, and a JSON body that no converter alters. */
public final class ControlRecords {
  private static final int VERSION = 1;
  private static final String VERSION_FIELD = "sluice_control";
  private static final String TOPIC_SUFFIX = ".control";
  private static final String BARRIER = "barrier";
  private static final String DEFINITION = "definition";
  private static final String REPORT = "report";
  private static final Schema SCHEMA =
      SchemaBuilder.struct()
          .name("io.pgsluice.Control")
          .field(VERSION_FIELD, Schema.INT32_SCHEMA)
          .field("kind", Schema.STRING_SCHEMA)
          .field("body", Schema.STRING_SCHEMA)
          .build();

  private ControlRecords() {}

  public static String topic(String prefix) {
    return prefix + TOPIC_SUFFIX;
  }

  /** The prefix whose control topic this would be. */
  public static Optional<String> prefix(String topic) {
    return topic.endsWith(TOPIC_SUFFIX)
        ? Optional.of(topic.substring(0, topic.length() - TOPIC_SUFFIX.length()))
        : Optional.empty();
  }

  public static Struct of(Barrier barrier) {
    return value(BARRIER, barrier);
  }

  public static Struct of(TableDefinition definition) {
    return value(DEFINITION, definition);
  }

  public static Struct of(SourceReport report) {
    return value(REPORT, report);
  }

  /** Hands the value to the consumer of its kind. Returns false if it is not a control record. */
  public static boolean read(
      Object value,
      Consumer<TableDefinition> definitions,
      Consumer<Barrier> barriers,
      Consumer<SourceReport> reports) {
    if (!(Fields.get(value, VERSION_FIELD) instanceof Number version)) {
      return false;
    }
    Object kind = Fields.require(value, "kind");
    String body = Fields.require(value, "body").toString();
    if (version.doubleValue() == VERSION && kind.equals(BARRIER)) {
      barriers.accept(possible(Json.readStrictly(body, Barrier.class)));
    } else if (version.doubleValue() == VERSION && kind.equals(DEFINITION)) {
      definitions.accept(Json.readStrictly(body, TableDefinition.class));
    } else if (version.doubleValue() == VERSION && kind.equals(REPORT)) {
      reports.accept(Json.readStrictly(body, SourceReport.class));
    } else {
      throw SluiceException.fatal(
          "A control record has a format that only a later pgsluice knows. Upgrade the sink");
    }
    return true;
  }

  private static Barrier possible(Barrier barrier) {
    boolean impossible =
        barrier.to().before(barrier.from())
            || barrier.timeline().number() < 1
            || barrier.batch().number() < 0
            || barrier.bytes() < 0;
    long records = 0;
    for (Span span : barrier.spans()) {
      records += span.records(); // Negative if it overflows.
      impossible |=
          span.partition() < 0 || span.lastOffset() < 0 || span.records() < 0 || records < 0;
    }
    if (impossible) {
      throw SluiceException.fatal("A Barrier has a position or a count that pgsluice never writes");
    }
    return barrier;
  }

  private static Struct value(String kind, Object body) {
    return new Struct(SCHEMA)
        .put(VERSION_FIELD, VERSION)
        .put("kind", kind)
        .put("body", Json.write(body));
  }
}
