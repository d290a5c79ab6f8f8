"""Runs tufa's SQL on a real engine, and compares the rows with DuckDB's for the query as written.

A suite is a folder with schema.sql, queries.sql, and data.sql or data/TABLE.parquet; stats.json is used if it is there.
"""

import argparse
import datetime
import json
import math
import os
import re
import subprocess
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
from engines import ENGINES, Engine, EngineError, Row, quoted, start

ROOT = Path(__file__).parent.parent.parent
TUFA = os.environ.get("TUFA", str(ROOT / "build" / "tufa"))
STANDARD = "SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'"


def plain(value: Any) -> Any:
    if isinstance(value, (int, float, Decimal)):
        return float(value)
    if isinstance(value, (list, tuple)):
        return tuple(map(plain, value))
    if isinstance(value, datetime.date):
        return str(value).removesuffix(" 00:00:00")
    return bytes(value) if isinstance(value, (bytearray, memoryview)) else value


def close(a: Any, b: Any) -> bool:
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(close, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) or (math.isnan(a) and math.isnan(b))
    return bool(a == b)


def difference(expected: list[Row], actual: list[Row], ordered: bool) -> str:
    """Empty if there is none."""

    def rounded(row: Row) -> str:
        return repr([f"{value + 0:.6g}" if isinstance(value, float) else value for value in row])

    theirs, ours = ([plain(row) for row in rows] for rows in (expected, actual))
    if not ordered:
        theirs, ours = sorted(theirs, key=rounded), sorted(ours, key=rounded)
    if len(theirs) != len(ours):
        return f"{len(ours)} rows, not {len(theirs)}"
    return next((f"{b}, not {a}" for a, b in zip(theirs, ours, strict=True) if not close(a, b)), "")


def load(suite: Path, engine: Engine) -> duckdb.DuckDBPyConnection:
    con = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    con.execute(
        "".join(file.read_text() for file in (suite / "schema.sql", suite / "data.sql") if file.exists()) + STANDARD
    )
    for file in sorted(suite.glob("data/*.parquet")):
        con.execute(f"INSERT INTO {quoted(file.stem)} FROM read_parquet(?)", [str(file)])
    # Others may have types that the engine lacks.
    named = (suite / "queries.sql").read_text().lower() + str(
        con.execute("SELECT sql FROM duckdb_views() WHERE NOT internal").fetchall()
    ).lower()
    for (table,) in con.execute("SELECT table_name FROM duckdb_tables()").fetchall():
        if table.lower() in named:
            engine.load(con, table)
    return con


def compare(suite: Path, dialect: str, engine: Engine, only: set[int]) -> Counter[str]:
    con = load(suite, engine)
    queries = [statement.query for statement in con.extract_statements((suite / "queries.sql").read_text())]
    catalog = [
        word
        for name in ("schema.sql", "stats.json")
        if (suite / name).exists()
        for word in ("--catalog", str(suite / name))
    ]
    words = [TUFA, "rewrite", "--dialect", dialect, "--format", "json", *catalog, str(suite / "queries.sql")]
    answers = map(json.loads, subprocess.run(words, capture_output=True, text=True).stdout.splitlines())
    totals: Counter[str] = Counter()
    for number, (sql, answer) in enumerate(zip(queries, answers, strict=True), 1):
        if only and number not in only:
            continue
        try:
            if "error" in answer:
                word, evidence = "refused", answer["error"]["message"]
            else:
                # A query's order counts where its header says so, or where ORDER BY starts a line of tufa's own suites.
                ordered = bool(re.search(r"-- name: \S+ ordered" if "-- name:" in sql else r"\nORDER BY", sql))
                evidence = difference(con.execute(sql).fetchall(), engine.run(answer["sql"]), ordered)
                word = "wrong" if evidence else "right"
        except EngineError as error:
            word, evidence = "failed", str(error)
        except duckdb.Error as error:
            word, evidence = "not run by DuckDB", str(error)
        totals[word] += 1
        if word != "right":
            print(f"  {number} {word}: {' '.join(evidence.split())[:300]}", flush=True)
    return totals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--only", nargs="+", type=int, default=[], help="these queries, counted from 1")
    args = parser.parse_args()
    faults = 0
    with start(args.engine) as engine:
        for suite in args.suites:
            totals = compare(suite, args.engine, engine, set(args.only))
            print(f"{suite.name} on {args.engine}: {dict(totals)}", flush=True)
            faults += totals["wrong"] + totals["failed"]
    return 1 if faults else 0


if __name__ == "__main__":
    raise SystemExit(main())
