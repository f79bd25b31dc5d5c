package io.pgsluice.fuzz;

import static io.pgsluice.fuzz.Oracle.check;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pgsluice.catalog.CatalogColumn;
import io.pgsluice.catalog.CatalogMember;
import io.pgsluice.model.ByteSink;
import io.pgsluice.model.Change;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.source.pgoutput.LogEvent;
import io.pgsluice.source.pgoutput.PgOutputDecoder;
import io.pgsluice.source.table.MadeUpTables;
import io.pgsluice.source.table.SourceTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The input is a sequence of messages, each ended by the byte 0xFE, which UTF-8 never has. */
public final class PgOutputTarget {

  private static final List<SourceTable> TABLES =
      List.of(
          table(1, "d", List.of("id"), column(1, "id", 23, ""), column(2, "body", 25, "")),
          table(2, "f", List.of(), column(1, "id", 23, ""), column(2, "body", 25, "")),
          table(
              3,
              "f",
              List.of("body", "id"),
              column(1, "id", 23, ""),
              column(2, "twice", 23, "s"),
              column(3, "body", 25, "")));

  private PgOutputTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    decode(input);
  }

  /** What the messages tell, up to the first that is refused. */
  static List<LogEvent> decode(byte[] input) {
    List<LogEvent> told = new ArrayList<>();
    PgOutputDecoder decoder = new PgOutputDecoder();
    decoder.follow(TABLES, List.of());
    for (String text : new String(input, ISO_8859_1).split("\u00fe", -1)) {
      byte[] message = text.getBytes(ISO_8859_1);
      boolean open = decoder.inTransaction();
      List<LogEvent> events = new ArrayList<>();
      if (!accepts(decoder, message, events)) {
        check(events.isEmpty(), "a refused message tells nothing");
        break;
      }
      events.stream().filter(event -> !(event instanceof LogEvent.Unsure)).forEach(told::add);
      check(
          message[0] != 'B' || (!open && message.length == 21), "a begin is whole, and not nested");
      check(
          message[0] != 'C' || (open && message.length == 26),
          "a commit is whole, and ends a transaction");
      check(
          message[0] != 'T' || message.length == 6 + 4L * ByteBuffer.wrap(message).getInt(1),
          "a truncation lists as many tables as it counts");
      boolean exact = message[0] == 'R';
      for (LogEvent event : events) {
        check(open, "events belong to a transaction");
        if (event instanceof LogEvent.Changed changed) {
          checkChange(changed.change(), text);
          exact = true;
        } else if (event instanceof LogEvent.Reached reached) {
          check(
              !reached.position().before(new Lsn(ByteBuffer.wrap(message).getLong(2))),
              "a commit ends after it starts");
        }
      }
      if (exact) {
        check(
            !accepts(decoder, Arrays.copyOf(message, message.length + 1), events),
            "a trailing byte is refused");
        check(
            !accepts(decoder, Arrays.copyOf(message, message.length - 1), events),
            "a missing byte is refused");
      }
    }
    return told;
  }

  private static boolean accepts(PgOutputDecoder decoder, byte[] message, List<LogEvent> events) {
    // The driver hands over a slice, behind the stream's own header.
    ByteBuffer slice =
        ByteBuffer.allocate(25 + message.length).put(25, message).position(25).slice();
    return Oracle.attempt(
            () -> {
              decoder.decode(slice, events::add);
              return true;
            })
        .isPresent();
  }

  private static void checkChange(Change change, String message) {
    TableDefinition definition = change.definition();
    ControlTarget.checkDefinition(definition);
    if (change.op() == Op.TRUNCATE) {
      return;
    }
    check((change.after() == null) == (change.op() == Op.DELETE), "only a delete has no new row");
    check(
        change.before() != null
            || change.op() == Op.CREATE
            || (change.op() == Op.UPDATE && definition.keyed()),
        "the old row can be found");
    for (Row row : Stream.of(change.before(), change.after()).filter(row -> row != null).toList()) {
      check(row.size() == definition.columns().size(), "a row has its definition's width");
      check(definition.key().stream().allMatch(i -> row.cell(i) != null), "a row has its key");
      for (String cell : row.copyOfCells()) {
        if (cell != null) {
          ByteSink sent = new ByteSink().put('t').putSized(cell);
          check(
              message.contains(new String(sent.array(), 0, sent.size(), ISO_8859_1)),
              "a cell was sent as it is");
        }
      }
    }
    check(change.before() == null || !change.before().partial(), "an old row leaves nothing out");
    check(change.op() != Op.CREATE || !change.newRow().partial(), "an insert leaves nothing out");
  }

  private static SourceTable table(
      long oid, String identity, List<String> key, CatalogColumn... columns) {
    CatalogMember root =
        new CatalogMember(
            oid,
            new TableName("public", "t" + oid),
            oid,
            null,
            identity,
            key,
            true,
            true,
            Map.of(),
            List.of());
    return MadeUpTables.selected(17, root, columns);
  }

  private static CatalogColumn column(int number, String name, int type, String generation) {
    return new CatalogColumn(
        number, name, type, -1, "", type, -1, "", "", generation, null, List.of(), Map.of(), "", 0);
  }
}
