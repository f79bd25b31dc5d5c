package io.pgsluice.model;

/**
 * Which table a definition is of, whatever its name.
 *
 * @param origin the server and the database, within which OIDs and attribute numbers compare
 * @param width how many columns it has ever had
 */
public record Lineage(String origin, long oid, int width, boolean partitioned) {
  public String id() {
    return origin + ":" + oid;
  }

  public boolean replaces(Lineage other) {
    return origin.equals(other.origin) && oid != other.oid;
  }
}
