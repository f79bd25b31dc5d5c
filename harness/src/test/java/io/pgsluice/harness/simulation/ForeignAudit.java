package io.pgsluice.harness.simulation;

import java.util.HashMap;
import java.util.Map;

/** Holds the rows appended from the foreign topic against its records. */
record ForeignAudit(Broker broker, TargetState target, Fate fate) {
  /** Each partition's records come once and in order. A reset asks for them again. */
  void check() {
    if (fate.injected().contains(Fault.TOPIC_MADE_AGAIN)) {
      return;
    }
    Map<Integer, Long> next = new HashMap<>();
    for (TargetState.Appended row : target.appended) {
      long expected = next.getOrDefault(row.partition(), 0L);
      Guarantee.ONCE.require(
          row.n() == expected || (row.n() > expected && fate.injected().contains(Fault.RETENTION)),
          () -> "the foreign topic gave " + target.appended);
      next.put(row.partition(), row.n() + 1);
    }
  }

  boolean complete() {
    return fate.injected().contains(Fault.TOPIC_MADE_AGAIN)
        || broker.logs.values().stream()
            .filter(
                log ->
                    log.partition.topic().equals(Broker.FOREIGN) && log.start < log.values.size())
            .allMatch(
                log ->
                    target.appended.contains(
                        new TargetState.Appended(
                            log.partition.partition(), log.values.size() - 1L)));
  }
}
