package io.pgsluice.source.emit;

import io.pgsluice.source.order.ResumePoint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What Connect has stored for one connector. While a resume point remembers masks, a mark names its
 * prefix. The mark has a partition of its own, since Connect shows a connector only the partitions
 * of a reset, and lets a task read only those that it can name.
 *
 * @param reader gives a partition's offset
 */
public record StoredOffsets(Function<Map<String, String>, Optional<Map<String, ?>>> reader) {
  public static final Map<String, String> MARK = Map.of("remembers", "masks");
  private static final String PREFIXES = "prefixes";

  /** The newest prefix comes first, and may have no resume point yet. */
  static Map<String, ?> markOf(List<String> prefixes) {
    return Map.of(PREFIXES, String.join(",", prefixes));
  }

  public List<String> marked() {
    return reader
        .apply(MARK)
        .map(mark -> List.of(String.valueOf(mark.get(PREFIXES)).split(",")))
        .orElse(List.of());
  }

  public Optional<Map<String, ?>> of(String prefix) {
    return reader.apply(Outbox.sourcePartition(prefix));
  }

  /**
   * For a prefix with no offset: it starts over, but sends nothing that an earlier one withheld.
   */
  public Optional<ResumePoint> inheritedBy(String prefix) {
    return marked().stream()
        .flatMap(
            former ->
                of(former)
                    .map(offset -> ResumePoint.fromOffset(offset).moved(former, prefix))
                    .stream())
        .findFirst();
  }
}
