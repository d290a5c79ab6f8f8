"""Builds a cube over a million facts on a real engine, queries it at a coarser grain, and checks the stated errors.
The last half day comes from the facts, so stored sketches merge with new ones.

On Spark it also merges sketches both ways with tufa::runtime, through build/tests/sketch_tool.
"""

import argparse
import json
import math
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import duckdb
from compare import ROOT, TUFA, difference
from engines import ENGINES, Engine, start

SCHEMA = "CREATE TABLE facts (seen TIMESTAMP, region VARCHAR, visitor BIGINT, amount DECIMAL(9,2), millis DOUBLE);"
ROWS = """INSERT INTO facts SELECT TIMESTAMP '2025-01-01' + to_seconds(hash(i, 1) % (2 * 86400)), 'r' || hash(i, 2) % 2,
    hash(i, 3) % 300000, hash(i, 4) % 100000 / 100, -100 * ln((hash(i, 5) % 1000000007 + 1) / 1000000008) FROM range(1000000) t (i)"""
METRICS = """SUM(amount) AS revenue, AVG(amount) AS basket, STDDEV_SAMP(millis) AS jitter, APPROX_COUNT_DISTINCT(visitor) AS visitors,
    APPROX_PERCENTILE(millis, 0.5) AS p50, APPROX_PERCENTILE(millis, 0.99) AS p99"""
CUBE = f"CREATE MATERIALIZED VIEW hourly AS SELECT DATE_TRUNC('hour', seen) AS hour, region, {METRICS} FROM facts GROUP BY 1, 2"
SKETCHES = {"postgres": ["--sketch", "postgres-hll", "--sketch", "postgres-tdigest"]}
# The size of a stored sketch.
BYTES = {"postgres": "pg_column_size({})"}
DAILY = "SELECT DATE_TRUNC('day', seen), {} FROM facts GROUP BY 1 ORDER BY 1"


def tufa(*words: object) -> Any:
    return json.loads(
        subprocess.run([TUFA, *map(str, words), "--format", "json"], capture_output=True, check=True).stdout
    )


def check(name: str, error: float, allowed: float) -> bool:
    print(f"  {name}: {error:.3%}, of {allowed:.3%} allowed")
    return error <= allowed


def check_cube(dialect: str, engine: Engine, con: duckdb.DuckDBPyConnection, folder: Path) -> bool:
    catalog = ["--catalog", folder / "schema.sql"]
    cube = tufa("cube", *catalog, "--writer", dialect, "--reader", dialect, *SKETCHES.get(dialect, []), "-e", CUBE)
    for extension in ("hll", "tdigest") if dialect == "postgres" else ():
        engine.run(f"CREATE EXTENSION {extension}")
    for statement in cube["build"]:
        engine.run(statement)
    # The second day's morning comes from the cube, and its afternoon from the facts.
    facts = {"tables": {"hourly": {"completeUntil": {"hour": "2025-01-02 12:00:00"}}}}
    (folder / "cube.json").write_text(json.dumps(cube["catalog"] | facts))

    def ask(sql: str) -> list[Any]:
        text = tufa("rewrite", *catalog, "--catalog", folder / "cube.json", "--dialect", dialect, "-e", sql)["sql"]
        assert "hourly" in text, text
        return engine.run(text)

    rows = ask(DAILY.format(METRICS))
    truth = con.execute(
        DAILY.format("SUM(amount), AVG(amount), STDDEV_SAMP(millis), COUNT(DISTINCT visitor)")
    ).fetchall()
    fault = difference([row[:4] for row in truth], [row[:4] for row in rows], True)
    fault += difference(
        [(None, None, None, 0, None, None)], ask(f"SELECT {METRICS} FROM facts WHERE region = 'none'"), True
    )
    print(f"  exact metrics, and no rows: {fault or 'right'}")
    stated = [metric.get("expectedError") for metric in cube["metrics"]]
    held = [
        not fault,
        check("visitors", max(abs(row[4] / true[4] - 1) for row, true in zip(rows, truth, strict=True)), 3 * stated[3]),
    ]
    rank = "SELECT avg((millis < ?)::INTEGER) FROM facts WHERE date_trunc('day', seen) = ?"
    for column, quantile in [(5, 0.5), (6, 0.99)]:
        worst = max(abs(con.execute(rank, [row[column], row[0]]).fetchall()[0][0] - quantile) for row in rows)
        held.append(check(f"rank of p{100 * quantile:.0f}", worst, stated[column - 1]))
    columns = cube["catalog"]["cubes"][0]["tables"][0]["columns"]
    size = " + ".join(
        BYTES.get(dialect, "length({})").format(column["name"]) if "sketch" in column else "8" for column in columns
    )
    count, size_in_bytes = engine.run(f"SELECT count(*), sum({size}) FROM hourly")[0]
    print(f"  {count} rows and {size_in_bytes / 1e6:.2f} MB, for 1000000 facts of 40 MB at 8 bytes a value")
    return all(held)


def check_runtime(spark: Engine) -> bool:
    """Spark has the values below 60000, and the runtime those from 40000 to 100000."""

    def runtime(family: str, **given: object) -> Any:
        done = subprocess.run(
            [ROOT / "build/tests/sketch_tool", family, ""],
            input=json.dumps(given).encode(),
            capture_output=True,
            check=True,
        )
        return json.loads(done.stdout)

    values = list(range(40000, 100000))
    hll, kll = (
        bytes(state).hex()
        for state in spark.run(
            "SELECT hll_sketch_agg(id, 14), kll_sketch_agg_double(CAST(id AS DOUBLE)) FROM range(60000)"
        )[0]
    )
    count = runtime("hll", integers=values, states=[hll])["count"]
    median = runtime("kll", doubles=values, states=[kll])["percentiles"][50]
    our_hll, our_kll = runtime("hll", integers=values)["state"], runtime("kll", doubles=values)["state"]
    its_count, its_median = spark.run(
        f"SELECT hll_sketch_estimate(hll_union(X'{hll}', X'{our_hll}')), kll_sketch_get_quantile_double(kll_sketch_merge_double(X'{kll}', X'{our_kll}'), 0.5)"
    )[0]
    held = []
    for name, distinct, middle in [("the runtime", count, median), ("Spark", its_count, its_median)]:
        held.append(check(f"HLL merged by {name}", abs(distinct / 100000 - 1), 3 * 1.04 / math.sqrt(2**14)))
        held.append(check(f"KLL merged by {name}", abs(middle - 50000) * 2 / 120000, 0.0133))
    return all(held)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=ENGINES)
    dialect = parser.parse_args().engine
    con = duckdb.connect()
    con.execute(SCHEMA + ROWS)
    with tempfile.TemporaryDirectory() as folder, start(dialect) as engine:
        Path(folder, "schema.sql").write_text(SCHEMA)
        engine.load(con, "facts")
        held = [check_cube(dialect, engine, con, Path(folder)), dialect != "spark" or check_runtime(engine)]
    return 0 if all(held) else 1


if __name__ == "__main__":
    raise SystemExit(main())
