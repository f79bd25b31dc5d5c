package io.pgsluice.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgsluice.harness.reference.Manual;
import java.util.List;

/** Each shell block of the manual, by a text that only it has. A test runs every one. */
enum Recipe {
  DEMO("bin/pgsluice demo"),
  INSTALL("unzip "),
  ONE_TEST("-Dit.test"),
  BENCHMARK("bin/pgsluice benchmark"),
  README_PIPELINE("bin/pgsluice discover"),
  POST_EXAMPLES("for side in"),
  FIRST_PIPELINE("export PGSLUICE_CONNECT"),
  TAIL("pgsluice tail"),
  RESET("/offsets"),
  CAPTURE_SCRIPT("capture.script"),
  CUTOVER("pgsluice cutover"),
  STRIMZI_CLUSTER("kubectl create secret"),
  STRIMZI_PIPELINE("--strimzi my-connect");

  private final String mark;

  Recipe(String mark) {
    this.mark = mark;
  }

  String block() {
    List<String> blocks =
        Manual.blocks("sh").stream().filter(block -> block.contains(mark)).toList();
    assertThat(blocks).as("the manual's blocks with: %s", mark).hasSize(1);
    return blocks.get(0);
  }
}
