package io.pgsluice.type;

/** How a column appears in a row record. */
public enum ValueType {
  BOOLEAN,
  INT16,
  INT32,
  INT64,
  FLOAT32,
  FLOAT64,
  DECIMAL,
  /** A numeric value as the nearest double. */
  ROUNDED,
  BYTES,
  DATE,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  UUID,
  JSON,
  TEXT
}
