package io.pgsluice.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.reference.Reference;
import io.pgsluice.harness.stack.Checkout;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ReferenceTest {
  @Test
  void generatedFilesAreCurrent() throws IOException {
    Reference.files()
        .forEach(
            (path, text) ->
                assertThat(Checkout.root().resolve(path))
                    .as("run bin/pgsluice reference")
                    .content(UTF_8)
                    .isEqualTo(text));
  }
}
