package io.pgsluice.sink.layout;

import io.pgsluice.model.Digest;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.postgres.Session;
import io.pgsluice.postgres.Sql;
import io.pgsluice.type.ValueCodec;
import java.util.HexFormat;
import java.util.List;

/** The hash by which a keyless row is found: of a change's cells, and the same of a table's. */
public final class RowHash {
  private final TableDefinition definition;
  private final List<ValueCodec> codecs;

  public RowHash(TableDefinition definition) {
    this.definition = definition;
    this.codecs = ValueCodec.of(definition);
  }

  /** A float counts by its bits, since the record formats spell it differently. */
  public String of(Row row) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < row.size(); i++) {
      String cell = definition.columns().get(i).generated() ? null : row.cell(i);
      if (cell != null) {
        text.append('v')
            .append(
                switch (codecs.get(i).type()) {
                  case FLOAT32 -> bits(Float.parseFloat(cell));
                  case FLOAT64 -> bits(Double.parseDouble(cell));
                  default -> cell;
                });
      }
      text.append('\0');
    }
    return Digest.of(text.toString(), 32);
  }

  /** Sets every row's hash anew, for a table whose columns have changed. */
  public static void renew(Session session, TargetTable table) {
    List<ValueCodec> codecs = ValueCodec.of(table.definition());
    String cells =
        Sql.list(
            codecs.size(),
            i ->
                table.definition().columns().get(i).generated()
                    ? "null"
                    : switch (codecs.get(i).type()) {
                      case FLOAT32, FLOAT64 -> "encode(float8send(" + table.column(i) + "), 'hex')";
                      default -> TargetTable.textSql(table.column(i));
                    });
    session.execute(
        """
        update %s set _sluice_hash = (
          select left(encode(sha256(coalesce(string_agg(
            coalesce(convert_to('v' || _sluice_c0, 'UTF8'), '') || '\\x00'::bytea, '' order by _sluice_c1), '')), 'hex'), 32)
          from unnest(array[%s]::text[]) with ordinality cells (_sluice_c0, _sluice_c1))::uuid
        where %s\
        """
            .formatted(
                table.sql(), cells, table.appended() ? "_sluice_op is distinct from 't'" : "true"));
  }

  private static String bits(double number) {
    return HexFormat.of().toHexDigits(Double.doubleToLongBits(number));
  }
}
