package io.pgsluice.cli.document;

import io.pgsluice.cli.report.Refusal;
import io.pgsluice.config.Spelling;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads files into pipelines. A document can refer to one in any of the files. */
public final class Documents {
  private final Mistakes mistakes = new Mistakes();
  private final Map<Fields.Kind, Map<String, Filled>> byKind = new EnumMap<>(Fields.Kind.class);
  private boolean allParsed = true;

  public Documents add(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return add(file.toString(), in);
    } catch (IOException e) {
      throw Refusal.badInput(
          "Cannot read "
              + file
              + (e instanceof NoSuchFileException
                  ? ", which does not exist"
                  : ". Name a file that you may read"));
    }
  }

  public Documents add(String name, InputStream in) {
    Optional<List<Value>> documents = new YamlFile(name, mistakes).read(in);
    allParsed &= documents.isPresent();
    documents.orElse(List.of()).forEach(this::take);
    return this;
  }

  /** Throws with every mistake. */
  public List<Declared> pipelines() {
    List<Declared> pipelines =
        named(Fields.Kind.PIPELINE).values().stream()
            .map(
                pipeline ->
                    new Composition(pipeline, mistakes)
                        .of(
                            referred(pipeline, Fields.SOURCE_REF, Fields.Kind.SOURCE),
                            referred(pipeline, Fields.DESTINATION_REF, Fields.Kind.DESTINATION)))
            .toList();
    mistakes.throwIfAny();
    if (pipelines.isEmpty()) {
      throw Refusal.badInput(
          "No document has kind Pipeline. Pass the file that has one with -f too");
    }
    return pipelines;
  }

  private void take(Value document) {
    if (!(document instanceof Value.Entries mapping)) {
      mistakes.add(
          document.place(), "A document has the fields apiVersion, kind, metadata and spec");
      return;
    }
    kind(mapping)
        .ifPresent(
            kind -> {
              Filled filled = new Filled(kind.fields(), mapping, mistakes);
              String name = filled.text(Fields.NAME);
              // One without a name is a mistake already, and is kept so that its others are found.
              Filled earlier =
                  named(kind).putIfAbsent(name.isEmpty() ? " " + mapping.place() : name, filled);
              if (earlier != null) {
                mistakes.add(
                    filled.place(Fields.NAME),
                    "There is a "
                        + kind.typed()
                        + " "
                        + name
                        + " already, at "
                        + earlier.place()
                        + ". Rename one");
              }
            });
  }

  private Optional<Fields.Kind> kind(Value.Entries document) {
    Optional<Value> given =
        document.entries().stream()
            .filter(entry -> entry.key().equalsIgnoreCase(Fields.KIND.path()))
            .map(Value.Entry::value)
            .findFirst();
    String typed = given.flatMap(Filled::joined).orElse("");
    Optional<Fields.Kind> kind =
        Stream.of(Fields.Kind.values())
            .filter(known -> known.typed().equalsIgnoreCase(typed))
            .findAny();
    if (kind.isEmpty()) {
      mistakes.add(
          given.orElse(document).place(),
          "kind must be Source, Destination or Pipeline."
              + Spelling.suggestion(
                  typed, Stream.of(Fields.Kind.values()).map(Fields.Kind::typed).toList()));
    }
    return kind;
  }

  private Optional<Filled> referred(Filled pipeline, Field ref, Fields.Kind kind) {
    String name = pipeline.text(ref);
    Optional<Filled> found = Optional.ofNullable(named(kind).get(name.toLowerCase(Locale.ROOT)));
    if (found.isEmpty() && !name.isEmpty() && allParsed) {
      String suggestion = Spelling.suggestion(name, named(kind).keySet());
      mistakes.add(
          pipeline.place(ref),
          "There is no "
              + kind.typed()
              + " "
              + name
              + "."
              + (suggestion.isEmpty() ? " Define it, or pass its file with -f too." : suggestion));
    }
    return found;
  }

  private Map<String, Filled> named(Fields.Kind kind) {
    return byKind.computeIfAbsent(kind, first -> new LinkedHashMap<>());
  }
}
