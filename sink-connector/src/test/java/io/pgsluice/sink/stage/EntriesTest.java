package io.pgsluice.sink.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.control.BatchId;
import io.pgsluice.model.Change;
import io.pgsluice.model.Column;
import io.pgsluice.model.Commit;
import io.pgsluice.model.Lsn;
import io.pgsluice.model.Op;
import io.pgsluice.model.Row;
import io.pgsluice.model.TableDefinition;
import io.pgsluice.model.TableName;
import io.pgsluice.wire.Stamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class EntriesTest {
  private static final TableDefinition TABLE =
      TableDefinition.of(
          new TableName("public", "t"), "t", List.of(new Column("id", 23, -1, false)), List.of(0));

  @Test
  void mergesPartitionsInOrderAndDropsResentRecords() {
    Load load = new Load();
    add(load, 0, 0, 2, 3, 2, 3, 5);
    add(load, 1, 1, 1, 4);
    Map<Segment, byte[]> payloads = new LinkedHashMap<>();
    load.segments()
        .forEach(
            filled ->
                payloads.put(
                    filled.segment(),
                    Arrays.copyOf(filled.payload().array(), filled.payload().size())));
    List<String> ids = new ArrayList<>();

    long count =
        new Entries(payloads::get, id -> TABLE)
            .forEach(
                List.copyOf(payloads.keySet()), entry -> ids.add(entry.change().newRow().cell(0)));

    assertThat(ids).containsExactly("0", "1", "2", "3", "4", "5");
    assertThat(count).isEqualTo(6);
  }

  private static void add(Load load, int partition, int... sequences) {
    for (int offset = 0; offset < sequences.length; offset++) {
      Change change =
          new Change(
              TABLE,
              Op.CREATE,
              null,
              Row.of(Integer.toString(sequences[offset])),
              new Commit(Lsn.ZERO, 1, 0));
      load.addRow(
          new Partition("t", partition),
          offset,
          new Stamp(TABLE.id(), new BatchId("r", 1), sequences[offset]),
          Optional.of(change));
    }
  }
}
