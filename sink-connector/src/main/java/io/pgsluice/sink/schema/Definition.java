package io.pgsluice.sink.schema;

import io.pgsluice.postgres.Session;
import java.util.List;
import java.util.regex.Pattern;

/** The definition of an object that the target has, as Postgres prints it. */
record Definition(Session session, Item item, long oid) {
  /** Whether the statement that would make the source's has all that cannot be altered in it. */
  boolean fitsWhereFixed() {
    String fixed =
        switch (item.kind()) {
          case INDEX -> "replace(pg_get_indexdef(id), ' ON ONLY ', ' ON ')";
          case CONSTRAINT, FOREIGN_KEY, DOMAIN_CONSTRAINT ->
              "replace(pg_get_constraintdef(id), ' NOT VALID', '')";
          case MATERIALIZED_VIEW -> "rtrim(pg_get_viewdef(id), ';')";
          case STATISTICS -> "pg_get_statisticsobjdef(id)";
          case TRIGGER -> "pg_get_triggerdef(id)";
          case DOMAIN ->
              "(select ' AS ' || format_type(typbasetype, typtypmod) from pg_type where oid = id)";
          case TYPE ->
              "coalesce((select 'subtype = ' || rngsubtype::regtype from pg_range where rngtypid ="
                  + " id), 'no range')";
          case POLICY ->
"""
(select format('AS %s FOR %s', case when polpermissive then 'PERMISSIVE' else 'RESTRICTIVE' end,
  case polcmd when 'r' then 'SELECT' when 'a' then 'INSERT' when 'w' then 'UPDATE' when 'd' then 'DELETE' else 'ALL' end)
from pg_policy where oid = id)\
""";
          case EVENT_TRIGGER ->
              "unnest((select array[' ON ' || evtevent, ' FUNCTION ' || evtfoid::regprocedure] from"
                  + " pg_event_trigger where oid = id))";
          case COLLATION ->
"""
unnest((select array[quote_literal(coalesce(j ->> 'colllocale', j ->> 'colliculocale', collcollate)),
  'deterministic = ' || collisdeterministic] from pg_collation c, to_jsonb(c) j where oid = id))\
""";
          default -> "";
        };
    String create = item.wanted().create();
    return create == null
        || ask(fixed).stream()
            .allMatch(
                part ->
                    Pattern.compile(
                            Pattern.quote(part)
                                + "($|[;,)]| (NOT VALID|WITH NO DATA|COLLATE|TO|WHEN|EXECUTE))")
                        .matcher(create)
                        .find());
  }

  /**
   * What the description's own statement would replace. Servers of other versions print it
   * otherwise than the source.
   */
  List<String> replaceable() {
    return ask(
        switch (item.kind()) {
          case FUNCTION -> "pg_get_functiondef(id)";
          case AGGREGATE -> "(select a::text from pg_aggregate a where aggfnoid = id)";
          case VIEW -> "pg_get_viewdef(id)";
          case TRIGGER -> "pg_get_triggerdef(id)";
          case RULE -> "pg_get_ruledef(id)";
          case POLICY ->
              "(select row(polroles, pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck,"
                  + " polrelid))::text from pg_policy where oid = id)";
          default -> "";
        });
  }

  private List<String> ask(String expression) {
    return expression.isEmpty()
        ? List.of()
        : session.texts("select " + expression + " from (select ?::int8::oid) o (id)", oid);
  }
}
