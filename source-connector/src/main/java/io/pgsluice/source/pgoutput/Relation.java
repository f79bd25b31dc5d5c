package io.pgsluice.source.pgoutput;

import java.util.List;

/** A table's shape at the time of a change, as the log gives it. */
record Relation(long oid, boolean fullIdentity, List<Attribute> attributes) {
  record Attribute(String name, long type, int modifier, boolean inIdentity) {}
}
