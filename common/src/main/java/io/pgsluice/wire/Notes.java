package io.pgsluice.wire;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.pgsluice.model.Key;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What travels beside a row, as JSON, on the few records that need it.
 *
 * @param before the exact text of the old row's fields whose values do not hold it
 * @param after the same for the new row
 * @param unchanged the fields that the update left out of the log
 * @param oldKey on the create of a key change
 * @param newKey on the delete of a key change
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
record Notes(
    @Nullable Map<String, String> before,
    @Nullable Map<String, String> after,
    @Nullable List<String> unchanged,
    @Nullable Key oldKey,
    @Nullable Key newKey) {
  static final Notes NONE = new Notes(null, null, null, null, null);
}
