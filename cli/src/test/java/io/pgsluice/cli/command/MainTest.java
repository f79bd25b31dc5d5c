package io.pgsluice.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MainTest {
  @Test
  void everyCommandHasHelpWithAnExample() {
    Set<String> commands = Main.parser().getSubcommands().keySet();
    assertThat(commands).contains("plan", "cutover");
    Stream.concat(commands.stream(), Stream.of("holds release", "holds discard"))
        .forEach(
            command -> {
              Ran ran = Ran.of((command + " --help").split(" ", -1));
              assertThat(ran.code()).as(ran.err()).isZero();
              assertThat(ran.out())
                  .containsPattern("Example:\\s+.*pgsluice " + command)
                  .doesNotContain("\033");
            });
  }

  @Test
  void completionKnowsCommandsAndOptions() {
    assertThat(Ran.of("completion").out())
        .contains("_picocli_pgsluice_holds_release", "--new-version");
  }

  @Test
  void wrongWordsGetTheNearestRightOneAndShowNoPassword() {
    assertThat(Ran.of("aply").err()).contains("Did you mean apply?");
    Ran ran = Ran.of("discover", "postgres://me:hunter2@db/shop");
    assertThat(ran.code()).isEqualTo(2);
    assertThat(ran.err() + Ran.of("status", "host=db password=hunter2").err())
        .doesNotContain("hunter2");
  }

  @Test
  void unreachableWorkerIsOneLine() throws IOException {
    try (Socket unheard = new Socket()) {
      unheard.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      Ran ran = Ran.of("status", "--connect", "127.0.0.1:" + unheard.getLocalPort());
      assertThat(ran.code()).isEqualTo(3);
      assertThat(ran.err()).startsWith("No answer from the Connect worker").hasLineCount(1);
    }
  }
}
