package io.pgsluice.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgsluice.failure.SluiceException;
import io.pgsluice.model.Json;
import io.pgsluice.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One object of the source, as its catalog tells it. Objects name each other by key, which is
 * mostly a catalog and an OID.
 *
 * @param address how any server finds it; null for an aspect of the objects that it needs, whose
 *     SQL has a {@code %n$s} for each of those
 * @param identity its whole name in SQL
 * @param table the table that it is, or belongs to; for a partition, the root
 * @param holder the relation that it is or belongs to
 * @param parent the index, constraint or trigger of which it is a partition's copy
 * @param create makes it, if {@code alter} does not
 * @param alter brings it up to date, however often it runs
 * @param undo for an aspect
 * @param owner its own, or its holder's
 * @param comments by column number, with 0 for the object itself
 * @param values an enum's labels
 * @param role the one that a membership is in
 * @param location a tablespace's directory
 * @param current whether it is the source's own database
 * @param key whether it is an index by which changes find their rows
 * @param inert whether making it can run no code
 * @param ordinaryOwner whether that is neither a superuser nor one who can create roles
 * @param unchecked whether it is a constraint that older rows may break
 * @param rows whether it is a table whose rows are sent
 * @param leftOut why it is not carried
 */
public record Description(
    int format,
    ObjectKind kind,
    @Nullable Address address,
    String identity,
    @Nullable String schema,
    @Nullable String name,
    @Nullable TableName table,
    @Nullable String holder,
    @Nullable String parent,
    List<String> needs,
    @Nullable String create,
    @Nullable String alter,
    @Nullable String undo,
    @Nullable String owner,
    List<Grant> grants,
    boolean customGrants,
    Map<Integer, String> comments,
    List<Label> labels,
    List<Option> options,
    @Nullable Layout layout,
    @Nullable List<Value> values,
    @Nullable String role,
    @Nullable String location,
    boolean current,
    boolean key,
    boolean inert,
    boolean ordinaryOwner,
    boolean unchecked,
    boolean rows,
    @Nullable String leftOut) {
  /** The source's table of descriptions, which is replicated like any other. */
  public static final TableName TABLE = new TableName("pgsluice", "objects");

  private static final int FORMAT = 1;

  /** The arguments of {@code pg_get_object_address}. */
  public record Address(String type, List<String> names, List<String> arguments) {}

  /** A null grantee is PUBLIC, and a null grantor the owner. */
  public record Grant(
      int column,
      @Nullable String grantee,
      @Nullable String grantor,
      List<String> privileges,
      boolean grantable) {}

  /** A security label. */
  public record Label(int column, String provider, String label) {}

  /** Clauses of ALTER. {@code set} is null if another object's SQL does that. */
  public record Option(int column, @Nullable String set, String reset) {}

  /** An enum's label, whose id outlasts a rename. */
  public record Value(long id, String label) {}

  public Description {
    needs = Objects.requireNonNullElse(needs, List.of());
    grants = Objects.requireNonNullElse(grants, List.of());
    comments = Objects.requireNonNullElse(comments, Map.of());
    labels = Objects.requireNonNullElse(labels, List.of());
    options = Objects.requireNonNullElse(options, List.of());
  }

  public static Description parse(String json) {
    if (Json.read(json, JsonNode.class).path("format").asInt() != FORMAT) {
      throw SluiceException.fatal(
          "An object's description has a format that only a later pgsluice knows. Upgrade the"
              + " plugin");
    }
    return Json.read(json, Description.class);
  }

  /** This, as the successor of an earlier description of the same object. */
  public Description after(Description earlier) {
    return layout == null || earlier.layout == null
        ? this
        : new Description(
            format,
            kind,
            address,
            identity,
            schema,
            name,
            table,
            holder,
            parent,
            needs,
            create,
            alter,
            undo,
            owner,
            grants,
            customGrants,
            comments,
            labels,
            options,
            layout.remembering(earlier.layout),
            values,
            role,
            location,
            current,
            key,
            inert,
            ordinaryOwner,
            unchecked,
            rows,
            leftOut);
  }

  public List<Layout.Attribute> columns() {
    return layout == null ? List.of() : layout.columns();
  }

  /** The tables that it inherits from, or is a partition of. */
  public List<String> parents() {
    return layout == null ? List.of() : layout.parents();
  }

  /** Whether {@code name} is a role's. */
  public boolean ofRole() {
    return kind.global()
        && name != null
        && kind != ObjectKind.DATABASE
        && kind != ObjectKind.TABLESPACE;
  }

  public boolean partition() {
    return layout != null && layout.bound() != null;
  }

  public Optional<Layout.Attribute> column(int number) {
    return columns().stream().filter(column -> column.number() == number).findAny();
  }
}
