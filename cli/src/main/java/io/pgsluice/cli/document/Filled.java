package io.pgsluice.cli.document;

import static java.util.stream.Collectors.joining;

import io.pgsluice.config.Setting;
import io.pgsluice.config.Spelling;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A document or a stream: the fields that it gives, each in a form that the field takes. */
final class Filled {
  private final Place place;
  private final List<Field> fields;
  private final Mistakes mistakes;
  private final Map<Field, Value> values = new LinkedHashMap<>();

  /** What was typed although it is wrong, so that it is not reported as missing too. */
  private final Set<String> tried = new HashSet<>();

  Filled(List<Field> fields, Value.Entries mapping, Mistakes mistakes) {
    this.place = mapping.place();
    this.fields = fields;
    this.mistakes = mistakes;
    read("", mapping);
    fields.stream()
        .filter(
            field ->
                field.required()
                    && tried.stream()
                        .noneMatch(path -> (field.path() + ".").startsWith(path + ".")))
        .forEach(
            field ->
                mistakes.add(
                    place,
                    field.path()
                        + " is missing. "
                        + field.setting().documentation().replace("`", "")));
  }

  Place place() {
    return place;
  }

  Place place(Field field) {
    return value(field).map(Value::place).orElse(place);
  }

  Map<Field, Value> values() {
    return values;
  }

  Optional<Value> value(Field field) {
    return Optional.ofNullable(values.get(field));
  }

  /** Empty if it is not given. */
  String text(Field field) {
    return value(field).flatMap(Filled::joined).orElse("");
  }

  /** Of a scalar, or of a list of them. */
  static Optional<String> joined(Value value) {
    if (value instanceof Value.Items list
        && list.items().stream().allMatch(Value.Scalar.class::isInstance)) {
      return Optional.of(
          list.items().stream()
              .map(item -> ((Value.Scalar) item).text().strip())
              .collect(joining(", ")));
    }
    return value instanceof Value.Scalar scalar
        ? Optional.of(scalar.text().strip())
        : Optional.empty();
  }

  /** A missing space after a colon makes the value part of the name. */
  static String quotable(String key) {
    return key.replaceFirst("(?s)([:=]).+", "$1...");
  }

  private void read(String within, Value.Entries mapping) {
    List<String> names =
        fields.stream()
            .map(Field::path)
            .filter(path -> path.startsWith(within))
            .map(path -> path.substring(within.length()).split("\\.", 2)[0])
            .distinct()
            .toList();
    Set<String> seen = new HashSet<>();
    for (Value.Entry entry : mapping.entries()) {
      Optional<String> name =
          names.stream().filter(entry.key().strip()::equalsIgnoreCase).findAny();
      if (name.isEmpty()) {
        String suggestion = Spelling.suggestion(entry.key(), names);
        names.stream()
            .filter(near -> suggestion.endsWith(" " + near + "?"))
            .forEach(near -> tried.add(within + near));
        mistakes.add(
            entry.place(),
            "There is no field "
                + within
                + quotable(entry.key())
                + "."
                + (suggestion.isEmpty() && entry.value().absent()
                    ? " If it is part of a value with a comma, put quotes around that."
                    : suggestion.isEmpty()
                        ? " Use one of " + String.join(", ", names) + "."
                        : suggestion));
      } else if (!seen.add(name.get())) {
        mistakes.add(entry.place(), within + name.get() + " is given twice. Remove one");
      } else if (!entry.value().absent() || (within + name.get()).equals(Fields.STREAMS.path())) {
        read(within + name.get(), entry);
      }
    }
  }

  private void read(String path, Value.Entry entry) {
    Optional<Field> field = fields.stream().filter(known -> known.path().equals(path)).findAny();
    if (field.isEmpty() && entry.value() instanceof Value.Entries inner) {
      read(path + ".", inner);
      return;
    }
    tried.add(path);
    field
        .map(known -> problem(known, entry.value()))
        .orElseGet(
            () ->
                Optional.of(
                    "It takes fields, such as "
                        + fields.stream()
                            .map(Field::path)
                            .filter(known -> known.startsWith(path + "."))
                            .findFirst()
                            .orElseThrow()
                            .substring(path.length() + 1)))
        .ifPresentOrElse(
            problem -> mistakes.add(entry.place(), path + ": " + problem),
            () -> values.put(field.orElseThrow(), entry.value()));
  }

  /** The connectors judge the values of their own settings. */
  private static Optional<String> problem(Field field, Value value) {
    try {
      switch (field.form()) {
        case TEXT ->
            Setting.require(
                value instanceof Value.Scalar, "It takes one value, not a list or a mapping");
        case NAMES -> Setting.require(joined(value).isPresent(), "It takes a list of names");
        case SETTINGS ->
            Setting.require(
                value instanceof Value.Entries, "It takes settings, each as name: value");
        case MASKS ->
            Setting.require(value instanceof Value.Entries, "It takes columns, each as name: mask");
        case STREAMS ->
            Setting.require(
                value instanceof Value.Items list && !list.items().isEmpty(),
                "It takes a list of at least one, each after a hyphen");
      }
      if (field.side() == null && value instanceof Value.Scalar scalar) {
        Setting.require(!scalar.text().isBlank(), "It is empty");
        field.setting().read(scalar.text());
      }
      return Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}
