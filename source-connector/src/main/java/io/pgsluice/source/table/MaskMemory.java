package io.pgsluice.source.table;

import io.pgsluice.model.TableName;
import java.util.List;
import java.util.Map;

/**
 * Lets a table's masks follow renames, and tells the columns that came later. It is part of the
 * resume point.
 *
 * @param setFor the name by which the settings know the table
 * @param width how many columns it had ever had when masking began; 0 if it came later
 * @param admitted whether each of its columns has once had the rule that it needed
 * @param names by attribute number, those under which columns got their rules
 * @param hidden the numbers of those that have had a mask, and no {@code none} in their name since
 */
public record MaskMemory(
    TableName setFor,
    int width,
    boolean admitted,
    Map<Integer, String> names,
    List<Integer> hidden) {}
