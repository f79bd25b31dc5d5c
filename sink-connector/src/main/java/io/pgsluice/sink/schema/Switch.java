package io.pgsluice.sink.schema;

import io.pgsluice.postgres.Session;
import java.util.List;

/** A statement, and the one that undoes it. */
public record Switch(String on, String off) {
  /** Within one transaction, so that nobody else sees the difference. */
  public static void around(Session session, List<Switch> switches, Runnable work) {
    switches.forEach(each -> Actor.sink(session).run(each.on));
    work.run();
    switches.forEach(each -> Actor.sink(session).run(each.off));
  }
}
