package io.pgsluice.harness.stack;

import java.nio.file.Path;
import java.util.List;

/** An authority in a folder, and the certificates that it signs. */
public record Certificates(Path folder) {
  private static final String NEW_KEY = "req -x509 -newkey rsa:2048 -nodes -days 2";

  public Certificates {
    Disk.write(folder.resolve("ca.crt"), "");
    openssl(folder, NEW_KEY + " -keyout ca.key -out ca.crt -subj /CN=authority");
  }

  public Path authority() {
    return folder.resolve("ca.crt");
  }

  /**
   * Makes {@code <name>.crt} and {@code <name>.key} for the loopback address, and the key as pgjdbc
   * takes it in {@code <name>.pk8}.
   */
  public void issue(String name) {
    openssl(
        folder,
        NEW_KEY
            + " -CA ca.crt -CAkey ca.key -keyout @.key -out @.crt -subj /CN=@ -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
                .replace("@", name));
    openssl(folder, "pkcs8 -topk8 -nocrypt -outform DER -in @.key -out @.pk8".replace("@", name));
  }

  private static void openssl(Path folder, String arguments) {
    Command.run(folder, List.of(("openssl " + arguments).split(" ")));
  }
}
