package io.pgsluice.wire;

import static java.util.stream.Collectors.joining;

import io.pgsluice.model.Column;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.type.ValueCodec;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;

/** The Connect schemas of a table's records, named as Debezium's consumers expect. */
record RowSchemas(Schema key, Schema row, Schema envelope) {
  static final String BEFORE = "before";
  static final String AFTER = "after";
  static final String SOURCE = "source";
  static final String OP = "op";
  static final String STAMP = "sluice";
  static final String NOTES = "sluice_notes";
  static final String PREFIX = "name";
  static final String LSN = "lsn";
  static final String XID = "txId";

  static final Schema SOURCE_SCHEMA =
      SchemaBuilder.struct()
          .name("io.pgsluice.Source")
          .version(1)
          .field(PREFIX, Schema.STRING_SCHEMA)
          .field("schema", Schema.STRING_SCHEMA)
          .field("table", Schema.STRING_SCHEMA)
          .field("ts_ms", Schema.INT64_SCHEMA)
          .field(XID, Schema.OPTIONAL_INT64_SCHEMA)
          .field(LSN, Schema.INT64_SCHEMA)
          .build();

  static RowSchemas of(TableDefinition definition) {
    String name =
        Arrays.stream(definition.topic().split("\\.", -1)).map(AvroNames::of).collect(joining("."));
    List<String> fields = AvroNames.fields(definition);
    SchemaBuilder key = SchemaBuilder.struct().name(name + ".Key");
    // Optional for the sake of truncations. A second schema would fail a registry's check.
    for (int i : definition.key()) {
      key.field(fields.get(i), field(definition.columns().get(i)).optional().build());
    }
    SchemaBuilder rowFields = SchemaBuilder.struct().name(name + ".Value").optional();
    for (int i = 0; i < fields.size(); i++) {
      rowFields.field(fields.get(i), field(definition.columns().get(i)).optional().build());
    }
    Schema row = rowFields.build();
    return new RowSchemas(key.build(), row, envelope(name + ".Envelope", row));
  }

  static Schema envelope(String name, Schema row) {
    return SchemaBuilder.struct()
        .name(name)
        .field(BEFORE, row)
        .field(AFTER, row)
        .field(SOURCE, SOURCE_SCHEMA)
        .field(OP, Schema.STRING_SCHEMA)
        .field("ts_ms", Schema.OPTIONAL_INT64_SCHEMA)
        .field(STAMP, Schema.STRING_SCHEMA)
        .field(NOTES, Schema.OPTIONAL_STRING_SCHEMA)
        .build();
  }

  private static SchemaBuilder field(Column column) {
    ValueCodec codec = ValueCodec.of(column);
    return switch (codec.type()) {
      case BOOLEAN -> SchemaBuilder.bool();
      case INT16 -> SchemaBuilder.int16();
      case INT32 -> SchemaBuilder.int32();
      case INT64 -> SchemaBuilder.int64();
      case FLOAT32 -> SchemaBuilder.float32();
      case FLOAT64, ROUNDED -> SchemaBuilder.float64();
      case DECIMAL ->
          Decimal.builder(codec.scale())
              .parameter("connect.decimal.precision", Integer.toString(codec.precision()));
      case BYTES -> SchemaBuilder.bytes();
      case DATE -> logical(SchemaBuilder.int32(), "time.Date");
      case TIME -> logical(SchemaBuilder.int64(), "time.MicroTime");
      case TIMESTAMP -> logical(SchemaBuilder.int64(), "time.MicroTimestamp");
      case TIMESTAMPTZ -> logical(SchemaBuilder.string(), "time.ZonedTimestamp");
      case UUID -> logical(SchemaBuilder.string(), "data.Uuid");
      case JSON -> logical(SchemaBuilder.string(), "data.Json");
      case TEXT -> SchemaBuilder.string();
    };
  }

  private static SchemaBuilder logical(SchemaBuilder schema, String name) {
    return schema.name("io.debezium." + name).version(1);
  }
}
