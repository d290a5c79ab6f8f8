"""Times the Python package beside sqlglot's optimizer, from SQL to optimized SQL for DuckDB, with no cache.

A suite is a folder with schema.sql, stats.json and queries.sql.
"""

import argparse
import statistics
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import sqlglot
import tufa
from sqlglot.optimizer import optimize
from sqlglot.schema import MappingSchema


def micros(work: Callable[[], object]) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=7)) * 1e6


def row_for(suite: Path) -> str:
    catalog = tufa.Catalog.load(suite / "schema.sql", suite / "stats.json")
    planner = tufa.Planner(catalog)
    tables = {
        table: {column.name: column.type for column in planner.plan(f"SELECT * FROM {table}").result_schema}
        for table, _ in catalog.tables()
    }
    schema = MappingSchema(tables, dialect="duckdb")
    queries = [text.partition("\n")[2] for text in (suite / "queries.sql").read_text().split("-- name:")[1:]]
    ways: list[Callable[[str], object]] = [
        lambda sql: optimize(sqlglot.parse_one(sql, dialect="duckdb"), schema, dialect="duckdb").sql("duckdb"),
        lambda sql: planner.rewrite(sql, "duckdb"),
        lambda sql: planner.plan(sql).to_json(),
    ]
    times = [[micros(partial(way, sql)) for way in ways] for sql in queries]
    theirs, to_sql, to_json = map(statistics.geometric_mean, zip(*times, strict=True))
    return f"| {suite.name} | {theirs:,.0f} µs | {to_sql:,.0f} µs | {theirs / to_sql:.0f} | {to_json:,.0f} µs |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", type=Path)
    suites = parser.parse_args().suites
    print("| Suite | sqlglot | tufa, to SQL | Ratio | tufa, to a distributed plan as JSON |\n|" + " --- |" * 5)
    for suite in suites:
        print(row_for(suite))


if __name__ == "__main__":
    main()
