package io.pgsluice.harness.stack;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/** Compares a mirror with its source, with Postgres' own dumps as the judges. */
public record Dumps(Path binaries, Replication replication) {
  private static final Pattern OURS = Pattern.compile("pgsluice|Type: PUBLICATION");
  private static final String SEQUENCES =
      "select concat_ws(' ', schemaname, sequencename, last_value) from pg_sequences where"
          + " schemaname !~ '^(pg_|pgsluice)'";
  private static final int SHOWN = 6;

  public static boolean available(Path binaries) {
    return Files.exists(binaries.resolve("pg_dump"));
  }

  /**
   * Waits until the rows, the schema, the sequences and the roles with this in their names are the
   * same.
   */
  public void awaitSame(String roles) {
    try {
      replication.awaitEqual();
      replication.eventually(
          () -> {
            same(this::schema);
            same(server -> globals(server, roles));
            requireSame(
                replication.source().texts(SEQUENCES), replication.target().texts(SEQUENCES));
          });
    } catch (ConditionTimeoutException e) {
      throw new AssertionError(
          e.getMessage()
              + "\nThese wait:\n"
              + String.join(
                  "\n",
                  replication
                      .target()
                      .texts(
                          """
                          select concat_ws(' ', source_schema, source_table, reason) from pgsluice._sluice_tables where state not in ('streaming', 'gone') or state = 'streaming' and reason is not null
                          union all (select concat_ws(' ', kind, name, reason) from pgsluice._sluice_objects where state = 'waiting' order by reason like 'It waits%' limit 12)\
                          """)),
          e);
    }
  }

  private void same(Function<Postgres, List<String>> dump) {
    requireSame(dump.apply(replication.sourceServer()), dump.apply(replication.targetServer()));
  }

  private static void requireSame(List<String> source, List<String> target) {
    List<String> differences =
        Stream.concat(only("source", source, target), only("target", target, source)).toList();
    if (!differences.isEmpty()) {
      throw new AssertionError("The dumps differ:\n" + String.join("\n", differences));
    }
  }

  private static Stream<String> only(String side, List<String> own, List<String> other) {
    Set<String> entries = Set.copyOf(other);
    Map<String, String> byTitle =
        other.stream()
            .collect(Collectors.toMap(Dumps::title, entry -> entry, (first, next) -> first));
    return own.stream()
        .filter(entry -> !entries.contains(entry))
        .limit(SHOWN)
        .map(
            entry ->
                side
                    + " only: "
                    + title(entry)
                    + " "
                    + entry
                        .lines()
                        .skip(1)
                        .filter(line -> !byTitle.getOrDefault(title(entry), "").contains(line))
                        .limit(SHOWN)
                        .map(String::strip)
                        .toList());
  }

  private static String title(String entry) {
    return entry.lines().findFirst().orElse("");
  }

  private List<String> schema(Postgres server) {
    return Arrays.stream(dump("pg_dump", "--schema-only", server).split("\n--\n-- Name: "))
        .skip(1)
        .filter(entry -> !OURS.matcher(entry).find())
        .map(
            entry ->
                entry
                    .lines()
                    .filter(line -> !line.matches("|(--|\\\\|SET ).*"))
                    .collect(joining("\n")))
        .toList();
  }

  /** Passwords are copied only on request. */
  private List<String> globals(Postgres server, String roles) {
    return dump("pg_dumpall", "--globals-only", server)
        .lines()
        .filter(line -> line.contains(roles))
        .map(line -> line.replaceAll(" PASSWORD '[^']*'", ""))
        .toList();
  }

  private String dump(String program, String option, Postgres server) {
    try {
      return Command.run(
          Checkout.root(),
          List.of(
              binaries.resolve(program).toString(),
              option,
              "--dbname=" + server.dsn(replication.name())));
    } catch (IllegalStateException e) {
      // DDL can make a dump fail.
      throw new AssertionError(e.getMessage(), e);
    }
  }
}
