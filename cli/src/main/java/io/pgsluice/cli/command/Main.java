package io.pgsluice.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgsluice.cli.connect.ConnectClient;
import io.pgsluice.cli.cutover.Blocker;
import io.pgsluice.cli.report.Exit;
import io.pgsluice.cli.report.Refusal;
import io.pgsluice.cli.report.Terminal;
import io.pgsluice.config.Setting;
import io.pgsluice.config.TablePattern;
import io.pgsluice.config.Version;
import io.pgsluice.failure.SluiceException;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** The {@code pgsluice} command. */
@CommandLine.Command(
    name = "pgsluice",
    description =
        "Plans, applies and runs pipelines that replicate Postgres through Kafka Connect.",
    footer = {
      "  pgsluice discover --source-dsn SOURCE --target-dsn TARGET --generate > shop.yaml",
      "  pgsluice apply -f shop.yaml",
      "  pgsluice verify -f shop.yaml --wait"
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Done, and all is well",
      "1:It found problems, differences or blockers",
      "2:A wrong option or file",
      "3:Connect, a database or Kafka gave no answer, or none in time"
    })
public final class Main {
  private static final List<Class<? extends Action>> COMMANDS =
      List.of(
          DiscoverCommand.class,
          CheckCommand.class,
          RenderCommand.class,
          PlanCommand.class,
          ApplyCommand.class,
          StatusCommand.class,
          SyncCommand.class,
          SyncsCommand.class,
          PauseCommand.class,
          ResumeCommand.class,
          ResetCommand.class,
          HoldsCommand.class,
          VerifyCommand.class,
          CutoverCommand.class,
          TailCommand.class,
          DeleteCommand.class,
          CompletionCommand.class);
  private static final Pattern PASSWORD =
      Pattern.compile("(?i)(?<=://)\\S*(?=@)|(?<=password=)\\S+");

  private Main() {}

  public static void main(String[] arguments) {
    PrintWriter out =
        new PrintWriter(
            new BufferedWriter(
                new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8)));
    PrintWriter err = new PrintWriter(new OutputStreamWriter(System.err, UTF_8));
    int code =
        run(
            new Terminal(
                out, err, System.in, Boolean.getBoolean("pgsluice.terminal"), System.getenv()),
            arguments);
    // Java 17 cannot close an HTTP client, and its exit waits 300 ms for the client's thread.
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("HttpClient"))
        .forEach(Thread::interrupt);
    System.exit(code);
  }

  /** Returns the exit code. */
  public static int run(Terminal terminal, String... arguments) {
    try {
      CommandLine.ParseResult parsed = parser(arguments).parseArgs(arguments);
      List<CommandLine> path = parsed.asCommandLineList();
      CommandLine last = path.get(path.size() - 1);
      boolean help = path.stream().anyMatch(CommandLine::isUsageHelpRequested);
      if (parsed.isVersionHelpRequested()) {
        terminal.print("pgsluice " + Version.current());
        return Exit.DONE.code();
      }
      if (!help && last.getCommand() instanceof Action action) {
        return action.run(terminal).code();
      }
      last.usage(
          help ? terminal.out() : terminal.err(),
          terminal.coloured() ? CommandLine.Help.Ansi.ON : CommandLine.Help.Ansi.OFF);
      return (help ? Exit.DONE : Exit.BAD_INPUT).code();
    } catch (CommandLine.ParameterException e) {
      List<String> near =
          e instanceof CommandLine.UnmatchedArgumentException unmatched
              ? unmatched.getSuggestions()
              : List.of();
      return fail(
          terminal,
          Exit.BAD_INPUT,
          PASSWORD.matcher(String.valueOf(e.getMessage())).replaceAll("...")
              + (String.valueOf(e.getMessage()).matches("Unmatched.*\\.ya?ml'")
                  ? ". A file goes after -f"
                  : near.isEmpty() ? "" : ". Did you mean " + near.get(0) + "?")
              + "\nSee: "
              + e.getCommandLine().getCommandSpec().qualifiedName()
              + " --help");
    } catch (Refusal e) {
      return fail(terminal, e.exit(), e.reason());
    } catch (ConnectClient.Failure | SluiceException e) {
      return fail(terminal, Exit.UNANSWERED, String.valueOf(e.getMessage()));
    } finally {
      terminal.out().flush();
      terminal.err().flush();
    }
  }

  /**
   * Reading every command's options takes a good part of a quick command's time, so it reads only
   * those of the one that is named.
   */
  public static CommandLine parser(String... arguments) {
    List<Class<? extends Action>> named =
        COMMANDS.stream()
            .filter(
                command ->
                    arguments.length > 0
                        && command
                            .getAnnotation(CommandLine.Command.class)
                            .name()
                            .equalsIgnoreCase(arguments[0]))
            .toList();
    CommandLine parser = new CommandLine(new Main());
    (named.isEmpty() ? COMMANDS : named).forEach(parser::addSubcommand);
    parser
        .getCommandSpec()
        .addOption(
            CommandLine.Model.OptionSpec.builder("--version")
                .versionHelp(true)
                .description("Prints the version.")
                .build());
    addHelp(parser);
    return parser
        .setExpandAtFiles(false)
        .setInterpolateVariables(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setSubcommandsCaseInsensitive(true)
        .setUsageHelpWidth(100)
        .setUsageHelpLongOptionsMaxWidth(30)
        .registerConverter(TablePattern.class, text -> converted(() -> TablePattern.parse(text)))
        .registerConverter(
            Duration.class, text -> converted(() -> Setting.duration("", "0", "").read(text)))
        .registerConverter(Blocker.Kind.class, text -> converted(() -> Blocker.Kind.of(text)));
  }

  private static void addHelp(CommandLine command) {
    command
        .getCommandSpec()
        .addOption(
            CommandLine.Model.OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Prints this help.")
                .build())
        .usageMessage()
        .footerHeading("%nExample:%n")
        .sortOptions(false)
        .abbreviateSynopsis(true);
    command.getSubcommands().values().forEach(Main::addHelp);
  }

  private static <T> T converted(Supplier<T> parser) {
    try {
      return parser.get();
    } catch (IllegalArgumentException e) {
      throw new CommandLine.TypeConversionException(e.getMessage());
    }
  }

  private static int fail(Terminal terminal, Exit exit, String message) {
    terminal.out().flush();
    terminal.tell(message);
    return exit.code();
  }
}
