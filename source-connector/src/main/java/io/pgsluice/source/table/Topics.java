package io.pgsluice.source.table;

import io.pgsluice.model.Digest;
import io.pgsluice.model.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Gives each table a topic that no other table shares, and that stays its own. */
public final class Topics {
  private final String prefix;
  private final Map<TableName, String> assigned;
  private final Set<String> taken = new HashSet<>();

  public Topics(String prefix, Map<TableName, String> known) {
    this.prefix = prefix;
    this.assigned = new HashMap<>(known);
    known.values().forEach(topic -> taken.add(folded(topic)));
  }

  public String of(TableName table) {
    return assigned.computeIfAbsent(table, this::choose);
  }

  private String choose(TableName table) {
    String schema = table.schema().replaceAll("[^A-Za-z0-9_-]", "_");
    String name = table.name().replaceAll("[^A-Za-z0-9_-]", "_");
    String topic = prefix + "." + schema + "." + name;
    boolean altered = !schema.equals(table.schema()) || !name.equals(table.name());
    if (altered || taken.contains(folded(topic))) {
      topic += "-" + Digest.of(table.toString(), 8);
    }
    taken.add(folded(topic));
    return topic;
  }

  /**
   * Kafka takes a dot and an underscore for the same, and some brokers' disks ignore letter case.
   */
  private static String folded(String topic) {
    return topic.toLowerCase(Locale.ROOT).replace('.', '_');
  }
}
