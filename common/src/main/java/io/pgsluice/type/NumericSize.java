package io.pgsluice.type;

/** The {@code p} and {@code s} of {@code numeric(p,s)}. */
public record NumericSize(int precision, int scale) {
  /** The modifier must not be -1. Its scale is eleven bits, with a sign. */
  public static NumericSize of(int modifier) {
    return new NumericSize((modifier - 4) >> 16, (modifier - 4) << 21 >> 21);
  }

  /** Before the decimal point. */
  int digits() {
    return precision - scale;
  }
}
