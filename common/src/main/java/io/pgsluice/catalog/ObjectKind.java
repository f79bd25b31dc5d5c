package io.pgsluice.catalog;

import java.util.Locale;

/** The kinds of object that are described, in an order in which most can be made. */
public enum ObjectKind {
  ROLE,
  PASSWORD,
  /** A role's SUPERUSER, REPLICATION and BYPASSRLS. */
  POWERS,
  MEMBERSHIP,
  TABLESPACE,
  DATABASE,
  ROLE_SETTINGS,
  DATABASE_SETTINGS,
  SCHEMA,
  EXTENSION,
  COLLATION,
  TYPE,
  DOMAIN,
  DOMAIN_CONSTRAINT,
  TEXT_SEARCH,
  FUNCTION,
  AGGREGATE,
  TABLE,
  SEQUENCE,
  /** An identity column's sequence. */
  IDENTITY,
  DEFAULT,
  VIEW,
  MATERIALIZED_VIEW,
  CONSTRAINT,
  INDEX,
  FOREIGN_KEY,
  STATISTICS,
  TRIGGER,
  RULE,
  POLICY,
  EVENT_TRIGGER,
  DEFAULT_PRIVILEGES,
  /** A materialized view's rows. */
  REFRESH,
  /** One that is only listed. */
  OTHER;

  /** Whether it belongs to the cluster, and not to one database. */
  public boolean global() {
    return compareTo(SCHEMA) < 0;
  }

  public boolean sequence() {
    return this == SEQUENCE || this == IDENTITY;
  }

  public String typed() {
    return name().toLowerCase(Locale.ROOT);
  }
}
