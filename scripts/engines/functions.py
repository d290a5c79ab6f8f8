"""Runs each function and operator that a dialect spells on its real engine, over edge values, against DuckDB.

A call is judged row by row. An error in the engine is counted apart from a wrong value, which is what fails the run.
"""

import argparse
import itertools
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from compare import ROOT, Tables, close, plain, rewrite
from engines import ENGINES, EngineError, start

sys.path.append(str(ROOT / "tests" / "rows"))
from function_calls import overloads
from test_functions import SCHEMA, Cases

# Any order of the values, or any of those that tie, is right for these. They only have to run.
UNORDERED = "MODE|ARG_M(IN|AX)|STRING_AGG"
# Calls, and arguments, on which DuckDB is no oracle.
UNSETTLED = [
    ("ATANH", r"^\('-1(\.0*)?',"),  # DuckDB gives infinity the wrong sign.
    ("ROUND", "(nan|inf|922337203685477580.)', '-"),  # It gives 0, or wraps round.
]


def cases_with_columns(maker: Any, only: str, calls_per_overload: int) -> Iterator[Any]:
    for calls in overloads():
        calls = [call for call in calls if call.matches(only) and call.name != "GROUPING"]
        maker.random.shuffle(calls)
        runnable = filter(None, map(maker.with_columns, calls))
        for cases in itertools.islice(runnable, calls_per_overload):
            yield from (case for case in cases if case.expected is not None)


def is_same(expected: Any, actual: Any, has_reals: bool) -> bool:
    if has_reals and isinstance(expected, float) and isinstance(actual, float):
        expected, actual = (float(f"{value:.6g}") for value in (expected, actual))
    return close(expected, actual)


def arguments_of(case: Any, tables: Tables) -> list[Any]:
    """For each row of a scalar call's result."""
    if case.call.kind != "scalar" or not case.call.types:
        return [""] * len(case.expected.rows)
    values = ", ".join(f"CAST(t{place}.v AS VARCHAR)" for place in range(len(case.call.types)))
    return tables.con.execute(case.sql.replace(case.items[0], values, 1)).fetchall()


def judge(case: Any, answer: Any, tables: Tables) -> tuple[str, str]:
    if "error" in answer:
        return "refused", ""
    if not tables.load_for(answer["sql"]):
        return "left out", ""
    try:
        actual = tables.engine.run(answer["sql"])
    except EngineError as error:
        return "failed", str(error)
    if len(actual) != len(case.expected.rows):
        return "wrong", f"{len(actual)} rows, not {len(case.expected.rows)}"
    if case.call.matches(UNORDERED):
        return "ran", ""
    has_reals = "REAL" in case.call.types
    # What division by zero gives is the engine's affair.
    divides = case.call.matches("x [/%] x|MOD|LOG")
    wrong = [
        f"{given} gives {ours[0]!r}, not {theirs[0]!r}"
        for given, theirs, ours in zip(arguments_of(case, tables), case.expected.rows, actual, strict=True)
        if not is_same(plain(theirs[0]), plain(ours[0]), has_reals)
        and not (divides and ours[0] is None)
        and not any(case.call.matches(calls) and re.search(values, str(given)) for calls, values in UNSETTLED)
    ]
    return ("wrong", f"{len(wrong)} of {len(actual)}: {'; '.join(wrong[:3])}") if wrong else ("right", "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("--only", default=".*", help="a pattern for the name, and perhaps the types after it")
    parser.add_argument("--calls", type=int, default=3, help="how many choices of types to try for each overload")
    args = parser.parse_args()
    maker = Cases(seed=0)
    cases = list(cases_with_columns(maker, args.only, args.calls))
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder, start(args.engine) as engine:
        Path(folder, "schema.sql").write_text(SCHEMA)
        answers = rewrite(args.engine, [Path(folder, "schema.sql")], "".join(f"{case.sql};\n" for case in cases))
        tables = Tables(maker.con, engine)
        for case, answer in zip(cases, answers, strict=True):
            word, evidence = judge(case, answer, tables)
            totals[word] += 1
            if evidence:
                print(
                    f"  {word}: {case.items[0][:60]} of {', '.join(case.call.types)}: {' '.join(evidence.split())[:300]}",
                    flush=True,
                )
    print(f"functions on {args.engine}: {dict(totals)}")
    return 1 if totals["wrong"] else 0


if __name__ == "__main__":
    raise SystemExit(main())
