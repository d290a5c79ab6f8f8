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
import uuid
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
from engines import ENGINES, Engine, EngineError, Row, quoted, start

ROOT = Path(__file__).parent.parent.parent
TUFA = os.environ.get("TUFA", str(ROOT / "build" / "tufa"))
STANDARD = (
    "SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'; SET TimeZone = 'UTC'"
)


def plain(value: Any) -> Any:
    if isinstance(value, (int, float, Decimal)):
        return float(value)
    if isinstance(value, (list, tuple)):
        return tuple(map(plain, value))
    if isinstance(value, dict):
        return plain(list(value.values()))
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, datetime.datetime) and value.tzinfo:
        return plain(value.astimezone(datetime.UTC).replace(tzinfo=None))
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


def load(suite: Path) -> duckdb.DuckDBPyConnection:
    con = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    con.execute(
        "".join(file.read_text() for file in (suite / "schema.sql", suite / "data.sql") if file.exists()) + STANDARD
    )
    for file in sorted(suite.glob("data/*.parquet")):
        con.execute(f"INSERT INTO {quoted(file.stem)} FROM read_parquet(?)", [str(file)])
    return con


class Tables:
    """Copies each table to the engine when a query first reads it."""

    def __init__(self, con: duckdb.DuckDBPyConnection, engine: Engine) -> None:
        self.con = con
        self.engine = engine
        self.names = {name.lower() for (name,) in con.execute("SELECT table_name FROM duckdb_tables()").fetchall()}
        self.is_held: dict[str, bool] = {}

    def load_for(self, sql: str) -> bool:
        """False if the engine cannot hold one of them, as for a type that it lacks."""
        read = [word for word in re.findall(r'(?:FROM|JOIN) \(*["`]([^"`]+)["`]', sql) if word.lower() in self.names]
        for name in read:
            if name not in self.is_held:
                try:
                    self.engine.load(self.con, name)
                    self.is_held[name] = True
                except (EngineError, duckdb.Error):
                    self.is_held[name] = False
        return all(self.is_held[name] for name in read)


def rewrite(dialect: str, catalog: list[Path], sql: str) -> list[Any]:
    flags = [word for file in catalog if file.exists() for word in ("--catalog", str(file))]
    words = [TUFA, "rewrite", "--dialect", dialect, "--format", "json", *flags, "-"]
    return list(map(json.loads, subprocess.run(words, input=sql, capture_output=True, text=True).stdout.splitlines()))


def judge(sql: str, answer: Any, tables: Tables) -> tuple[str, str]:
    """The verdict, and its evidence."""
    if "error" in answer:
        return "refused", answer["error"]["message"]
    if not tables.load_for(answer["sql"]):
        return "left out", "the engine cannot hold a table"
    try:
        expected = tables.con.execute(sql).fetchall()
        actual = tables.engine.run(answer["sql"])
    except EngineError as error:
        return "failed", str(error)
    except (duckdb.Error, OverflowError) as error:
        return "not run by DuckDB", str(error)
    if re.search(r"-- name: .*\bunchecked", sql):
        return "right", ""
    # A query's order counts where its header says so, or where ORDER BY starts a line of tufa's own suites.
    ordered = bool(re.search(r"-- name: \S+ ordered" if "-- name:" in sql else r"\nORDER BY", sql))
    evidence = difference(expected, actual, ordered)
    return "wrong" if evidence else "right", evidence


def compare(suite: Path, dialect: str, engine: Engine, only: set[int]) -> Counter[str]:
    con = load(suite)
    tables, text = Tables(con, engine), (suite / "queries.sql").read_text()
    named = re.split(r"(?m)^(?=-- name:)", text)[1:]
    queries = named or [statement.query for statement in con.extract_statements(text)]
    answers = rewrite(dialect, [suite / "schema.sql", suite / "stats.json"], text)
    totals: Counter[str] = Counter()
    for number, (sql, answer) in enumerate(zip(queries, answers, strict=True), 1):
        if only and number not in only:
            continue
        word, evidence = judge(sql, answer, tables)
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
