"""Checks random queries. For a long run: python tests/rows/random_queries.py FIRST_SEED COUNT

DuckDB's optimizer is off, since it moves expressions that can fail, and has wrong results of its own.
"""

import functools
import math
import os
import re
import sys
from collections import Counter

import duckdb
import generator
from generator_types import Types
from harness import CATALOG, LARGE, TYPES_CATALOG, Database, TypesDatabase, answers, exact, same_rows

# Each batch tries another way of moving rows.
FLAGS = [[], ["--set", "maxBroadcastRows=0"], ["--set", "numWorkers=1"], LARGE]
ZONES = ["UTC", "America/New_York", "Asia/Kolkata"]
RIGHT = "right"
NOT_RUN = "not run by DuckDB"
OVERFLOW = "overflow moved"
HARMLESS = (RIGHT, NOT_RUN, OVERFLOW)


@functools.cache
def database(zone=None):
    """With a time zone it has the tables of types.sql, and otherwise those of schema.sql."""
    options = {"workers": 2, "optimizer": False, "convert": exact}
    return TypesDatabase(zone, **options) if zone else Database(**options)


def close(a, b):
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-7, abs_tol=1e-7)
    return a == b


def agree(query, expected, actual):
    if not query.rough:
        return same_rows(expected, actual, query.ordered)
    rest = list(actual)
    for row in expected:
        match = next((other for other in rest if all(map(close, row, other))), None)
        if match is None:
            return False
        rest.remove(match)
    return not rest


def difference(expected, actual):
    missing, extra = Counter(expected) - Counter(actual), Counter(actual) - Counter(expected)
    if missing or extra:
        return f"missing {list(missing.elements())[:4]}, extra {list(extra.elements())[:4]}"
    return f"order {actual}, not {expected}"


def attempt(run, *arguments):
    """The rows, or the error."""
    try:
        return run(*arguments)
    except (duckdb.InternalException, duckdb.FatalException) as error:
        database.cache_clear()
        return error
    except (duckdb.Error, AssertionError, OverflowError) as error:
        return error


def verdict(query, rewrite, plan, zone):
    """A word, and the evidence."""
    refusal = plan.get("error") or rewrite.get("error")
    if refusal and refusal["code"] == "INTERNAL_ERROR":
        return "internal error", refusal["message"]
    expected = attempt(database(zone).as_written, query.reference)
    if isinstance(expected, Exception):
        return NOT_RUN, str(expected)
    if refusal:
        return "refused", f"{refusal['code']}: {refusal['message']}"
    outcome = RIGHT, ""
    for way, run, answer in [("rewritten", Database.as_rewritten, rewrite), ("staged", Database.in_stages, plan)]:
        actual = attempt(run, database(zone), answer)
        if isinstance(actual, Exception):
            if not re.search("Overflow in (addition|subtraction|multiplication|division|negation)", str(actual)):
                return f"{way} fails", str(actual)
            outcome = OVERFLOW, str(actual)
        elif not agree(query, expected, actual):
            return f"{way} differs", difference(expected, actual)
    return outcome


def check_together(seeds, flags, zone=None):
    queries = [generator.query(seed) for seed in seeds]
    texts = [query.sql for query in queries]
    rewrites = answers(["rewrite", "--dialect", "duckdb", "--format", "json"], texts, flags)
    plans = answers(["plan", "--sql", "duckdb"], texts, flags)
    for seed, *case in zip(seeds, queries, rewrites, plans, strict=True):
        yield seed, *verdict(*case, zone)


def check(seeds, batch=100):
    """Yields the seed, the verdict and its evidence."""
    for first in range(0, len(seeds), batch):
        part = seeds[first : first + batch]
        turn = part[0] // batch
        flags, zone = FLAGS[turn % len(FLAGS)], ZONES[turn % len(ZONES)]
        typed = [seed for seed in part if generator.family(seed) is Types]
        yield from check_together([seed for seed in part if seed not in typed], CATALOG + flags)
        settings = ["--set", f"timeZone={zone}", *([] if flags is LARGE else flags)]
        yield from check_together(typed, TYPES_CATALOG + settings, zone)


def print_summary(totals):
    families = sorted({family for family, _ in totals})
    print(f"{'':24}" + "".join(f"{family:>11}" for family in [*families, "All"]))
    for word in sorted({word for _, word in totals}, key=lambda word: (word not in HARMLESS, word)):
        counts = [totals[family, word] for family in families]
        print(f"{word:24}" + "".join(f"{count:11}" for count in [*counts, sum(counts)]))


def main():
    first, count = map(int, sys.argv[1:])
    totals = Counter()
    for seed, word, evidence in check(range(first, first + count)):
        totals[generator.family(seed).__name__, word] += 1
        if word not in (RIGHT, NOT_RUN):
            print(f"-- {seed}: {word}: {' '.join(evidence.split())[:250]}\n{generator.query(seed).sql};", flush=True)
    print_summary(totals)
    faults = sum(number for (_, word), number in totals.items() if word not in HARMLESS)
    print(f"{faults} faults in {count} queries, at {sum(os.times()[:4]) * 1000 / count:.1f} ms of CPU each")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
