"""Runs queries that join PostgreSQL's tables with DuckDB's, as examples/federation.cpp plans them, and checks the rows.

Each pushed query runs on its own database. The rest runs on an empty DuckDB, which has only the rows that they return.

Usage: try_federation.py FOLDER, which has initdb, pg_ctl and psql.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection
from postgres_server import Server, private_server, run

PLANNER = Path(__file__).parent.parent / "build" / "examples" / "federation"

# Each is SQL that both databases read alike.
CRM = """
CREATE TABLE customers AS SELECT CAST(i AS INTEGER) AS id, substr('ABC', CAST(i % 3 AS INTEGER) + 1, 1) || i AS name,
  nullif('c' || i % 7, 'c0') AS country, CAST(i % 90 * 1.25 AS DECIMAL(9,2)) AS credit FROM generate_series(1, 3000) AS t(i);
CREATE TABLE countries AS SELECT 'c' || i AS code, 'region ' || i % 3 AS region FROM generate_series(1, 5) AS t(i);
"""
LAKE = """
CREATE TABLE orders AS SELECT CAST(i * 7 % 3300 AS INTEGER) AS customer, DATE '2026-01-01' + CAST(i % 365 AS INTEGER) AS day,
  CAST(i % 1000 * 0.37 AS DECIMAL(9,2)) AS total FROM generate_series(1, 200000) AS t(i);
"""

QUERIES = [
    """SELECT region, SUM(spent) FROM crm.customers
       JOIN (SELECT customer, SUM(total) AS spent FROM lake.orders WHERE day >= DATE '2026-03-01' GROUP BY customer)
       ON id = customer JOIN crm.countries ON country = code WHERE name LIKE 'A%' GROUP BY region""",
    """SELECT name, day, total FROM (SELECT * FROM lake.orders ORDER BY total DESC, day, customer LIMIT 5)
       LEFT JOIN crm.customers ON id = customer""",
    """SELECT country, COUNT(*), MAX(id / 7) FROM crm.customers
       WHERE id NOT IN (SELECT customer FROM lake.orders WHERE total > 369 AND day < DATE '2026-02-01') GROUP BY country""",
]


def connector_scans(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if node["op"] == "ConnectorScan":
        yield node
    for child in node["inputs"]:
        yield from connector_scans(child)


def load_pushed_rows(scan: dict[str, Any], server: Server, lake: Connection, engine: Connection) -> None:
    rows = server.folder / "rows.csv"
    if scan["connector"] == "crm":
        rows.write_text(server.psql(f"COPY ({scan['sql']}) TO STDOUT (FORMAT csv)"))
    else:
        lake.execute(f"COPY ({scan['sql']}) TO '{rows}' (FORMAT csv, HEADER false)")
    columns = ", ".join(f'"{column["name"]}" {column["type"]}' for column in scan["columns"])
    engine.execute(f"CREATE TABLE {scan['name']} ({columns})")
    (count,) = engine.execute(f"COPY {scan['name']} FROM '{rows}' (FORMAT csv, HEADER false)").fetchall()[0]
    print(f"  {scan['connector']} returns {count} rows for {scan['sql']}")


def run_plan(plan: dict[str, Any], server: Server, lake: Connection) -> list[Any]:
    """These connectors are read once, so no stage is parallel."""
    engine = duckdb.connect()
    for stage in plan["stages"]:
        for scan in connector_scans(stage["root"]):
            load_pushed_rows(scan, server, lake, engine)
        for source in stage["inputs"]:
            engine.execute(f"CREATE OR REPLACE VIEW {source['name']} AS FROM output_{source['stage']}")
        engine.execute(f"CREATE TABLE output_{stage['id']} AS {stage['sql']}")
    return engine.execute("FROM output_0").fetchall()


def main() -> None:
    lake = duckdb.connect()
    lake.execute(LAKE)
    whole = duckdb.connect()
    whole.execute(
        f"SET integer_division = true; CREATE SCHEMA crm; USE crm; {CRM} CREATE SCHEMA lake; USE memory.lake; {LAKE}"
    )
    with private_server(Path(sys.argv[1]).resolve()) as server:
        server.psql(CRM)
        for sql in QUERIES:
            print(" ".join(sql.split()))
            found = sorted(run_plan(json.loads(run(PLANNER, sql)), server, lake), key=repr)
            expected = sorted(whole.execute(sql).fetchall(), key=repr)
            if found != expected or not expected:
                raise SystemExit(f"wrong rows: {found}, and not {expected}")
            print(f"  ok: the {len(found)} rows that one database with all the tables gives")


if __name__ == "__main__":
    main()
