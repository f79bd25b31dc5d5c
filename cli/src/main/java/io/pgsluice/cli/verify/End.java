package io.pgsluice.cli.verify;

import java.util.List;
import java.util.Map;

/** One end's rows of a table, as a comparison asks for them. */
interface End {
  /** Of the rows in one bucket. */
  record Sum(long rows, String hash) {}

  /** The queries behind it. */
  Rows rows();

  /** {@code buckets} is a power of two. */
  Map<Integer, Sum> sums(String rangeSql, int buckets);

  /** By their ids. */
  Map<String, Seen> in(String rangeSql, int buckets, List<Integer> wanted);

  /** By their ids, each with its key's cells. */
  Map<String, Seen> find(Map<String, List<String>> keys);
}
