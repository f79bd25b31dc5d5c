package io.pgsluice.source.order;

import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Json;
import io.pgsluice.model.Lsn;
import java.util.List;
import java.util.Map;

/**
 * All that a new run needs to carry on after a barrier. Connect stores it as the source's offset.
 *
 * @param history the server's system id, and the slot's position when the source last started
 *     without an offset
 */
public record ResumePoint(String history, Lsn position, List<TableProgress> tables) {
  private static final int VERSION = 1;

  public static ResumePoint first(String systemId, Lsn slotPosition) {
    return new ResumePoint(systemId + ":" + slotPosition, slotPosition, List.of());
  }

  public static ResumePoint fromOffset(Map<String, ?> offset) {
    if (!(offset.get("version") instanceof Number version
        && version.intValue() == VERSION
        && offset.get("history") instanceof String history
        && offset.get("lsn") instanceof String lsn
        && offset.get("tables") instanceof String tables)) {
      throw SluiceException.fatal(
          "The stored offset was not written by this version of pgsluice. Upgrade the plugin, or"
              + " reset the connector's offsets");
    }
    return new ResumePoint(
        history, Lsn.parse(lsn), List.of(Json.read(tables, TableProgress[].class)));
  }

  public Map<String, Object> toOffset() {
    return Map.of(
        "version",
        VERSION,
        "history",
        history,
        "lsn",
        position.toString(),
        "tables",
        Json.write(tables));
  }

  public boolean onServer(String systemId) {
    return history.startsWith(systemId + ":");
  }
}
