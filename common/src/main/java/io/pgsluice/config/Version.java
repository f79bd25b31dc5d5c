package io.pgsluice.config;

import java.util.Objects;

/** The plugin's version, from its jar. */
public final class Version {
  private Version() {}

  public static String current() {
    return Objects.requireNonNullElse(
        Version.class.getPackage().getImplementationVersion(), "unknown");
  }
}
