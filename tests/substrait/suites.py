"""Compares the rows of queries that go through Substrait with DuckDB's. It fails on a wrong row.

A suite is a folder as scripts/engines/compare.py reads it, or FIRST_SEED:COUNT for random queries.
"""

import argparse
import datetime
import math
import re
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path

import duckdb
from consumers import ROOT, Consumers, Failed, Refused, quoted

sys.path.append(str(ROOT / "tests" / "rows"))
import generator  # noqa: E402
from generator_types import Types  # noqa: E402
from harness import CATALOG, NO_OPTIMIZER, STANDARD  # noqa: E402

WAYS = ["datafusion", "acero", "stages", "round_trip", "from_datafusion", "read"]
HEADER = re.compile(r"^-- name: (\S+) *(\w*).*\n", re.MULTILINE)


def plain(value):
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, float) and math.isnan(value):
        return "NaN"
    if type(value) is datetime.date:
        return datetime.datetime.combine(value, datetime.time())
    if hasattr(value, "nanoseconds") and hasattr(value, "months"):
        return datetime.timedelta(days=30 * value.months + value.days, microseconds=value.nanoseconds // 1000)
    if isinstance(value, (list, tuple, dict)):
        return tuple(map(plain, value.values() if isinstance(value, dict) else value))
    return value


def close(a, b):
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(close, a, b))
    if {type(a), type(b)} in ({float}, {float, int}):
        return math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-9)
    return a == b


def difference(expected, actual, ordered):
    """Empty if there is none."""
    if len(expected) != len(actual):
        return f"{len(actual)} rows, not {len(expected)}"
    theirs, ours = [plain(row) for row in expected], [plain(row) for row in actual]
    if ordered:
        return next((f"{b}, not {a}" for a, b in zip(theirs, ours, strict=True) if not close(a, b)), "")
    spare = list((Counter(ours) - Counter(theirs)).elements())
    for row in (Counter(theirs) - Counter(ours)).elements():
        match = next((other for other in spare if close(row, other)), None)
        if match is None:
            return f"{spare[0]}, and no {row}"
        spare.remove(match)
    return ""


class Suite:
    def __init__(self, folder, flags=(), optimizer=True):
        def connect(settings):
            con = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
            con.execute("SET TimeZone = 'UTC';" + settings + ("" if optimizer else NO_OPTIMIZER))
            for name in ("schema.sql", "data.sql"):
                if (folder / name).exists():
                    con.execute((folder / name).read_text())
            for file in sorted(folder.glob("data/*.parquet")):
                con.execute(f"INSERT INTO {quoted(file.stem)} FROM read_parquet(?)", [str(file)])
            return con

        catalog = [folder / name for name in ("schema.sql", "stats.json") if (folder / name).exists()]
        self.standard = connect(STANDARD)
        self.consumers = Consumers(connect(""), [*(word for file in catalog for word in ("--catalog", file)), *flags])

    def verdict(self, way, sql, mark="", reference=None):
        """A word, and the evidence. `mark` is ordered, unchecked or nothing."""
        try:
            expected = self.standard.execute(reference or sql).fetchall()
        except (duckdb.Error, OverflowError) as error:
            return "not run by DuckDB", str(error)
        try:
            actual = self.consumers.rows(way, sql)
        except Refused as refusal:
            return "refused", str(refusal)
        except (Failed, OverflowError) as failure:
            return "failed", str(failure)
        evidence = "" if mark == "unchecked" else difference(expected, actual, mark == "ordered")
        return "wrong" if evidence else "right", evidence


def named_queries(folder):
    parts = HEADER.split((folder / "queries.sql").read_text())[1:]
    return [(name, sql, mark, None) for name, mark, sql in zip(parts[::3], parts[1::3], parts[2::3], strict=True)]


def plan_files(folder):
    return [
        (file.stem, file.read_bytes(), "", file.with_suffix(".sql").read_text())
        for file in sorted(folder.glob("*.bin"))
    ]


def random_queries(first, count):
    queries = {
        seed: generator.query(seed) for seed in range(first, first + count) if generator.family(seed) is not Types
    }
    return [(str(seed), each.sql, "ordered" if each.ordered else "", each.reference) for seed, each in queries.items()]


def row_suite(optimizer=True):
    return Suite(Path(CATALOG[1]).parent, optimizer=optimizer)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=WAYS)
    parser.add_argument("suites", nargs="+")
    parser.add_argument("--plans", type=Path, help="for read: a folder of NAME.bin, each beside NAME.sql")
    parser.add_argument("--only", default="", help="a regular expression for the queries' names")
    parser.add_argument("--at-least", type=int, default=0, help="how many of each suite must be right")
    parser.add_argument("--quiet", action="store_true", help="do not list the refusals")
    args = parser.parse_args()
    passes = True
    for name in args.suites:
        if args.plans:
            suite, queries = Suite(Path(name)), plan_files(args.plans)
        elif seeds := re.fullmatch(r"(\d+):(\d+)", name):
            suite, queries = row_suite(optimizer=False), random_queries(*map(int, seeds.groups()))
        else:
            suite, queries = Suite(Path(name)), named_queries(Path(name))
        totals = Counter()
        for label, *query in queries:
            if re.search(args.only, label):
                word, evidence = suite.verdict(args.way, *query)
                totals[word] += 1
                if word in ("wrong", "failed") or (word == "refused" and not args.quiet):
                    print(f"  {label} {word}: {' '.join(evidence.split())[:240]}", flush=True)
        print(f"{Path(name).name}, {args.way}: {dict(totals)}", flush=True)
        passes = passes and totals["wrong"] == 0 and totals["right"] >= args.at_least
    return 0 if passes else 1


if __name__ == "__main__":
    sys.exit(main())
