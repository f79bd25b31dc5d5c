package io.pgsluice.model;

/** How a numeric column appears in row records. */
public enum Decimals {
  DECIMAL,
  STRING,
  FLOAT64
}
