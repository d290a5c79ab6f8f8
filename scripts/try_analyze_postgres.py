"""Tries `tufa analyze` on a PostgreSQL server of its own, which listens only on a socket in a temporary folder.

Usage: try_analyze_postgres.py FOLDER, which has initdb, pg_ctl, psql and pg_dump.
"""

import json
import os
import sys
from pathlib import Path

from postgres_server import Server, private_server, run

TUFA = os.environ.get("TUFA", str(Path(__file__).parent.parent / "build" / "tufa"))
# Under which values print, and strings read, otherwise than by default.
ODD_SESSION = (
    "-c DateStyle=German -c TimeZone=America/New_York -c standard_conforming_strings=off -c bytea_output=escape"
)

DATA = r"""
CREATE TYPE mood AS ENUM ('sad', 'ok');
CREATE TYPE pair AS (a int, b text);
CREATE DOMAIN birthday AS date;
CREATE TABLE edges (f real, d float8, n numeric, day date, stamp timestamp, zoned timestamptz, clock time, flag boolean,
  body text, padded char(5), french text COLLATE "fr-x-icu", feels mood, token uuid, bytes bytea, doc json, tree jsonb,
  span interval, list int[], two pair, area box, price money, host inet, born birthday, absent int);
INSERT INTO edges SELECT e.* FROM generate_series(1, 10), (VALUES
  ('NaN'::real, 'Infinity'::float8, 1e400, 'infinity'::date, '-infinity'::timestamp, 'infinity'::timestamptz,
   '24:00'::time, true, repeat('é', 100000), 'ab', 'É', 'ok'::mood, gen_random_uuid(), '\xff00'::bytea, '{}'::json,
   '[]'::jsonb, '1 day'::interval, '{1,2}'::int[], (1, 'a')::pair, box '(0,0),(1,1)', 1::money, '::1'::inet,
   '2000-01-02'::date, NULL::int),
  (0.1, -1.7976931348623157e308, 'NaN', '0044-03-15 BC', '9999-12-31 23:59:59.999999', '1800-01-01 00:00+00',
   '00:00:00.5', false, E'"\\\n', 'ab ', 'e', 'sad', NULL, '', '1', '1', '-1 year', '{}', (NULL, NULL)::pair, NULL, NULL,
   NULL, NULL, NULL),
  ('-Infinity', 5e-324, -0.50, '2024-02-29', '12000-01-01', '2024-01-01 12:00:00.5+02', NULL, true, 'NULL', NULL, NULL,
   NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)) AS e;
CREATE TABLE vacant (a date);
CREATE TABLE no_columns ();
CREATE SCHEMA "Odd.Schema";
CREATE TABLE "Odd.Schema"."it's ""{0}"" \ :x" ("Select" int, "a.b\" text);
INSERT INTO "Odd.Schema"."it's ""{0}"" \ :x" VALUES (1, 'a'), (1, 'b');
CREATE TABLE parent (a int);
CREATE TABLE child () INHERITS (parent);
INSERT INTO parent VALUES (1);
INSERT INTO child SELECT 2 FROM generate_series(1, 99);
CREATE TABLE parted (a int) PARTITION BY RANGE (a);
CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (10);
CREATE TABLE parted_rest PARTITION OF parted DEFAULT;
INSERT INTO parted SELECT generate_series(1, 50);
CREATE TABLE events AS SELECT i AS id, floor(1000 ^ random())::int AS item, 'p' || floor(5000 ^ random()) AS page,
  date '2026-01-01' - (-100 * ln(1 - random()))::int AS day FROM generate_series(1, 300000) AS i;
CREATE VIEW recent AS SELECT * FROM events;
SELECT 'CREATE TABLE wide (' || string_agg('c' || i || ' int', ', ') || ')' FROM generate_series(1, 1600) AS i \gexec
INSERT INTO wide (c1600) VALUES (7), (7);
ANALYZE;
CREATE TABLE unanalyzed WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 40) AS a;
"""

FILTERS = ["item = 1", "item IN (2, 3, 500)", "item > 900", "page LIKE 'p12%'", "day < DATE '2025-01-01'", "id <= 9000"]


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise SystemExit(f"{what}: {found!r}, and not {wanted!r}")
    print(f"ok: {what}")


class Trial:
    def __init__(self, server: Server) -> None:
        self.server = server
        self.folder = server.folder
        self.catalog = ["--catalog", server.folder / "schema.sql"]

    def fill(self) -> None:
        self.server.psql(DATA)
        (self.folder / "schema.sql").write_text(
            run(self.server.programs / "pg_dump", *self.server.connection, "-s", env={})
        )

    def estimate(self, sql: str) -> float:
        measured = [*self.catalog, "--catalog", self.folder / "statistics.json"]
        plan = run(TUFA, "plan", "--estimates", "--set", "singleNode=true", *measured, "-e", sql)
        return float(json.loads(plan)["stages"][-1]["estimatedRows"])

    def check(self, session: str, *flags: str) -> None:
        print(f"analyze {' '.join(flags)} {session}")
        rows = self.server.psql(run(TUFA, "analyze", "--dialect", "postgres", *self.catalog, *flags), session)
        (self.folder / "statistics.json").write_text(rows)
        tables = {
            key.removeprefix("public."): facts
            for row in rows.splitlines()
            for key, facts in json.loads(row)["tables"].items()
        }
        sizes = {"vacant": 0, "no_columns": 0, "parent": 100, "child": 99, "parted": 50, "unanalyzed": 40}
        expect("rows", {name: tables[name]["rows"] for name in sizes}, sizes)
        expect("a view is left out", "recent" in tables, False)
        expect("children count", tables["parent"]["columns"]["a"]["mostCommon"][0], [2, 0.99])
        expect("a key", tables["events"]["columns"]["id"]["distinct"], 300000)
        expect("a wide table", tables["wide"]["columns"]["c1600"]["max"], 7)
        expect("odd names", self.estimate('SELECT 1 FROM "Odd.Schema"."it\'s ""{0}"" \\ :x"'), 2)
        edges = tables["edges"]["columns"]
        extremes = {
            "f": (0.1, 0.1),
            "d": (-1.7976931348623157e308, 5e-324),
            "n": (-0.5, -0.5),
            "day": ("2024-02-29", "2024-02-29"),
            "stamp": ("9999-12-31 23:59:59.999999", "9999-12-31 23:59:59.999999"),
            "zoned": ("1800-01-01 00:00:00.000000+00", "2024-01-01 10:00:00.500000+00"),
            "born": ("2000-01-02", "2000-01-02"),
            "clock": ("00:00:00.5", "00:00:00.5"),
            "padded": ("ab", "ab"),
        }
        expect("extremes", {name: (edges[name]["min"], edges[name]["max"]) for name in extremes}, extremes)
        expect("NULLs", [edges[name]["nulls"] for name in ["two", "area", "absent"]], [10, 20, 30])
        common = {"padded": ["ab"], "flag": [False, True], "feels": ["ok", "sad"], "body": ['"\\\n', "NULL"]}
        expect(
            "common values", {name: sorted(value for value, _ in edges[name]["mostCommon"]) for name in common}, common
        )
        for test in FILTERS:
            ratio = self.estimate(f"SELECT 1 FROM events WHERE {test}") / int(
                self.server.psql(f"SELECT count(*) FROM events WHERE {test}")
            )
            expect(f"{test} is estimated at {ratio:.2f} of its rows", 0.5 < ratio < 2, True)


def main() -> None:
    with private_server(Path(sys.argv[1]).resolve()) as server:
        trial = Trial(server)
        trial.fill()
        for session in ["", ODD_SESSION]:
            trial.check(session)
            trial.check(session, "--from-pg-stats")


if __name__ == "__main__":
    main()
