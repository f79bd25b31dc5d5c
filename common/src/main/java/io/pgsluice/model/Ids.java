package io.pgsluice.model;

import java.util.HexFormat;
import java.util.UUID;

/** Names that nothing else has. */
public final class Ids {
  private Ids() {}

  public static String random() {
    return HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits(), 12);
  }
}
