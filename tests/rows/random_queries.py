"""Checks random queries. For a long run: python tests/rows/random_queries.py FIRST_SEED COUNT"""

import sys
from collections import Counter

import duckdb
import generator
from harness import LARGE, Database, plans, rewrites, same_rows

# Each batch tries another way of moving rows.
FLAGS = [[], ["--set", "maxBroadcastRows=0"], ["--set", "numWorkers=1"], LARGE]


def verdict(database, sql, rewrite, plan):
    """A word, and the evidence."""
    try:
        expected = database.as_written(sql)
    except duckdb.Error as error:
        return "not run by DuckDB", str(error)
    if "error" in plan or "error" in rewrite:
        return "refused", plan.get("error") or rewrite["error"]
    for way, run, answer in [("rewritten", database.as_rewritten, rewrite), ("staged", database.in_stages, plan)]:
        try:
            actual = run(answer)
        except (duckdb.Error, AssertionError) as error:
            return f"{way} fails", str(error)
        if not same_rows(expected, actual):
            return (
                f"{way} differs",
                f"missing {Counter(expected) - Counter(actual)}, extra {Counter(actual) - Counter(expected)}",
            )
    return "right", ""


def check(seeds, batch=100):
    """Yields the seed, the verdict and its evidence."""
    for first in range(0, len(seeds), batch):
        database = Database(workers=2)
        part = seeds[first : first + batch]
        queries = [generator.query(seed) for seed in part]
        flags = FLAGS[part[0] // batch % len(FLAGS)]
        for seed, *case in zip(part, queries, rewrites(queries, *flags), plans(queries, *flags), strict=True):
            word, evidence = verdict(database, *case)
            if "INTERNAL" in str(evidence) or "FATAL" in str(evidence):
                database = Database(workers=2)
            yield seed, word, evidence


def main():
    first, count = map(int, sys.argv[1:])
    totals = Counter()
    for seed, word, evidence in check(range(first, first + count)):
        totals[word] += 1
        if word not in ("right", "not run by DuckDB"):
            print(f"-- {seed}: {word}: {' '.join(str(evidence).split())[:200]}\n{generator.query(seed)};", flush=True)
    print(dict(totals))
    return 0 if set(totals) <= {"right", "not run by DuckDB"} else 1


if __name__ == "__main__":
    sys.exit(main())
