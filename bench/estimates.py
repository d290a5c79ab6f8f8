"""Measures the error of filter estimates on skewed data, and the plan cache's hit rate, with and without distributions.

Usage: estimates.py
"""

import json
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import duckdb

TUFA = os.environ.get("TUFA", str(Path(__file__).parent.parent / "build" / "tufa"))
ROWS = 1_000_000
FILTERS_PER_COLUMN = 100

# Each column's type and values. A power of random() has Zipf's distribution.
COLUMNS = {
    "customer": ("BIGINT", "floor(pow(100000, random())) * 7919 % 100003"),
    "page": ("VARCHAR", "'/item/' || CAST(floor(pow(20000, random())) AS INTEGER)"),
    "state": ("VARCHAR", "'state ' || CAST(floor(-ln(random()) / 1.5) AS INTEGER)"),
    "amount": ("DECIMAL(12,2)", "exp(3 + 1.5 * sqrt(-2 * ln(random())) * cos(2 * pi() * random()))"),
    "day": ("DATE", "DATE '2026-01-01' - CAST(-200 * ln(random()) AS INTEGER)"),
    "coupon": ("VARCHAR", "CASE WHEN random() < 0.1 THEN md5(CAST(floor(pow(500, random())) AS VARCHAR)) END"),
    "shelf": ("INTEGER", "floor(random() * 5000)"),
}


def tufa(*words: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run([TUFA, *map(str, words)], input=stdin, capture_output=True, text=True, check=True)


def draw_filters(con: duckdb.DuckDBPyConnection) -> dict[str, list[str]]:
    """Half of the literals are those of a random row, and half a random one of the distinct values."""
    chance = random.Random(1)
    filters: dict[str, list[str]] = {form: [] for form in ["=", "IN", "<>", "<, >", "BETWEEN", "LIKE"]}
    for name, (type_name, _) in COLUMNS.items():
        values = [value for (value,) in con.execute(f"SELECT {name} FROM facts WHERE {name} IS NOT NULL").fetchall()]
        pools = [values, sorted(set(values))]
        for i in range(FILTERS_PER_COLUMN):
            drawn = chance.choices(pools[i % 2], k=5)
            low, high = sorted(drawn[:2])
            items = ", ".join(f"'{value}'" for value in drawn)
            filters["="].append(f"{name} = '{drawn[0]}'")
            filters["IN"].append(f"{name} IN ({items})")
            filters["<>"].append(f"{name} <> '{drawn[0]}'")
            filters["<, >"].append(f"{name} {chance.choice('<>')} '{drawn[0]}'")
            filters["BETWEEN"].append(f"{name} BETWEEN '{low}' AND '{high}'")
            if type_name == "VARCHAR":
                filters["LIKE"].append(f"{name} LIKE '{drawn[0][: len(drawn[0]) - chance.randrange(3)]}%'")
    return filters


def q_errors(catalog: list[object], filters: list[str], counts: list[int]) -> str:
    queries = "".join(f"SELECT 1 FROM facts WHERE {test};" for test in filters)
    plans = tufa("plan", "--estimates", "--set", "singleNode=true", *catalog, "-", stdin=queries).stdout.splitlines()
    estimates = [json.loads(plan)["stages"][-1]["estimatedRows"] for plan in plans]
    ratios = [max(estimate, 1) / max(count, 1) for estimate, count in zip(estimates, counts, strict=True)]
    errors = [max(ratio, 1 / ratio) for ratio in ratios]
    return f"{statistics.median(errors):,.1f} | {statistics.quantiles(errors, n=20)[-1]:,.1f} | {max(errors):,.1f}"


def hit_rate(catalog: list[object], filters: list[str]) -> str:
    """The queries join, since tufa estimates only where it has a choice."""
    queries = "".join(f"SELECT 1 FROM facts JOIN shelves USING (shelf) WHERE {test};" for test in filters)
    done = tufa("plan", "--metrics", "--set", "query.plan.cache.enabled=true", *catalog, "-", stdin=queries)
    return f"{json.loads(done.stderr)['QUERY_PLAN_CACHE_HIT'] / len(filters):.0%}"


def without_distributions(facts: dict[str, Any]) -> dict[str, Any]:
    return {field: value for field, value in facts.items() if field not in ("mostCommon", "histogram", "width")}


def main() -> None:
    columns = ", ".join(f"{name} {type_name}" for name, (type_name, _) in COLUMNS.items())
    ddl = f"CREATE TABLE facts ({columns}); CREATE TABLE shelves (shelf INTEGER PRIMARY KEY);"
    con = duckdb.connect(config={"threads": 1})
    con.execute(f"{ddl} SELECT setseed(0.5); INSERT INTO shelves FROM range(5000)")
    con.execute(f"INSERT INTO facts SELECT {', '.join(value for _, value in COLUMNS.values())} FROM range({ROWS})")
    with tempfile.TemporaryDirectory() as folder:
        schema, plain, full = (Path(folder) / name for name in ["schema.sql", "plain.json", "full.json"])
        schema.write_text(ddl)
        sql = tufa("analyze", "--dialect", "duckdb", "--catalog", schema).stdout
        rows = [row for (row,) in con.execute(sql).fetchall()]
        full.write_text("\n".join(rows))
        plain.write_text("\n".join(json.dumps(json.loads(row, object_hook=without_distributions)) for row in rows))
        catalogs: list[list[object]] = [["--catalog", schema, "--catalog", each] for each in (plain, full)]
        print("| Filter | Without: median | 95% | worst | hits | With: median | 95% | worst | hits |")
        for form, filters in draw_filters(con).items():
            counts = [con.execute(f"SELECT count(*) FROM facts WHERE {test}").fetchall()[0][0] for test in filters]
            figures = [f"{q_errors(catalog, filters, counts)} | {hit_rate(catalog, filters)}" for catalog in catalogs]
            print(f"| `{form}` | {' | '.join(figures)} |")
    for name, facts in json.loads(rows[0])["tables"]["facts"]["columns"].items():
        [(distinct,)] = con.execute(f"SELECT count(DISTINCT {name}) FROM facts").fetchall()
        print(f"{name}: {facts['distinct']} distinct values estimated, of {distinct}")


if __name__ == "__main__":
    main()
