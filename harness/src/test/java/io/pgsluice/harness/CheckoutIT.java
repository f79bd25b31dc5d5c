package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.stack.Checkout;
import io.pgsluice.harness.stack.Command;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** The manual's commands that build, each in a copy of the checkout that has not been built. */
@Tag("slow")
@Isolated
class CheckoutIT {
  @TempDir private Path folder;
  private ReaderShell shell;

  @BeforeEach
  void copyTheCheckout() {
    Command.run(
        Checkout.root(),
        List.of(
            "bash",
            "-o",
            "pipefail",
            "-c",
            "tar -c --exclude=target --exclude=.git . | tar -x -C \"$0\"",
            folder.toString()));
    shell = new ReaderShell(folder);
  }

  @Test
  void demoEndsEqual() {
    // The block's other line is what runs this test.
    assertThat(shell.swap("mvn verify", "").run(Recipe.DEMO))
        .contains("Source and target are equal");
  }

  @Test
  void pluginIsBuiltAndUnzipped() {
    shell.swap("/path/in/plugin.path", "plugins").run(Recipe.INSTALL);
    assertThat(folder.resolve("plugins")).isDirectoryRecursivelyContaining("glob:**/manifest.json");
  }

  @Test
  void oneClassOfTestsRuns() {
    assertThat(shell.swap("mvn", "mvn --batch-mode").run(Recipe.ONE_TEST))
        .containsPattern("Failures: 0, Errors: 0.* in io.pgsluice.harness.TypesIT");
  }

  @Test
  void benchmarkTimesEachContender() {
    assertThat(
            shell
                .swap("<folder with initdb>", TestStack.STACK.binaries().toString())
                .swap("\n", " --only sales --rows 1000")
                .run(Recipe.BENCHMARK))
        .contains("debezium", "row", "packed", "native");
  }
}
