"""Runs suites on Dask's worker processes, with and without their layouts, and compares the rows with DuckDB's.

A suite is a folder with schema.sql, stats.json, layout.json, queries.sql and data/TABLE.parquet.
"""

import re
import sys
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
import tufa
import tufa.dask
from distributed import Client


def comparable(rows, ordered):
    rows = [[float(value) if isinstance(value, int | Decimal) else value for value in row] for row in rows]
    if not ordered:
        rows.sort(key=lambda row: repr([f"{value + 0:.6g}" if isinstance(value, float) else value for value in row]))
    return [value for row in rows for value in row]


def count_wrong(suite, client):
    files = {file.stem: file for file in suite.glob("data/*.parquet")}
    con = duckdb.connect()
    con.execute("SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'")
    for name, file in files.items():
        con.read_parquet(str(file)).create_view(name)
    queries = re.findall(
        r"-- name: (\S+)( ordered)?.*?\n(.*?)(?=-- name:|\Z)", (suite / "queries.sql").read_text(), re.S
    )
    assert queries
    wrong = 0
    for facts in (["stats.json"], ["stats.json", "layout.json"]):
        planner = tufa.Planner(tufa.Catalog.load(suite / "schema.sql", *(suite / name for name in facts)))
        right = 0
        for name, ordered, sql in queries:
            table = tufa.dask.run(planner.plan(sql), files, client=client, partitions=3).table
            rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
            if comparable(rows, ordered) == pytest.approx(comparable(con.execute(sql).fetchall(), ordered), rel=1e-9):
                right += 1
            else:
                print(f"wrong: {name}")
        print(f"{suite.name} with {' and '.join(facts)}: {right} of {len(queries)} right", flush=True)
        wrong += len(queries) - right
    return wrong


if __name__ == "__main__":
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as client:
        sys.exit(any([count_wrong(Path(suite), client) for suite in sys.argv[1:]]))
