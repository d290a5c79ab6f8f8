"""Runs the SQL of `tufa analyze` on DuckDB, and gives its rows back to tufa."""

import json
from bisect import bisect_right

import duckdb
import generator
import pytest
from harness import HERE, answer_lines, plans, quoted, same_rows, tufa
from test_rows import QUERIES


class Measured:
    def __init__(self, folder, ddl, data="", *flags, con=None):
        self.con = con or duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        self.con.execute(data if con else f"{ddl}; {data}")
        (folder / "schema.sql").write_text(ddl)
        self.catalog = ["--catalog", folder / "schema.sql"]
        done = tufa("analyze", "--dialect", "duckdb", *self.catalog, *flags)
        assert done.returncode == 0, done.stderr
        rows = [row for (row,) in self.con.execute(done.stdout).fetchall()]
        assert not any("\n" in row for row in rows)
        (folder / "statistics.json").write_text("".join(f"{row}\n" for row in rows))
        self.catalog += ["--catalog", folder / "statistics.json"]
        self.tables = {name: facts for row in rows for name, facts in json.loads(row)["tables"].items()}
        assert self.estimate("SELECT 1") == 1

    def estimate(self, sql):
        done = tufa("plan", "--estimates", "--set", "singleNode=true", *self.catalog, "-e", sql)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)["stages"][-1]["estimatedRows"]

    def count(self, sql):
        return self.con.execute(f"SELECT count(*) FROM ({sql})").fetchone()[0]


@pytest.mark.parametrize("files", [["schema.sql", "data.sql"], ["types.sql"]])
def test_a_small_table_is_counted_exactly(tmp_path, files):
    ddl, *data = [(HERE / name).read_text() for name in files]
    measured = Measured(tmp_path, ddl, *data)
    assert set(measured.tables) == {
        name for (name,) in measured.con.execute("SELECT table_name FROM duckdb_tables()").fetchall()
    }
    for table, facts in measured.tables.items():
        assert facts["rows"] == measured.count(f"FROM {table}")
        for name, column in facts["columns"].items():
            value = quoted(name)
            assert column["nulls"] == measured.count(f"FROM {table} WHERE {value} IS NULL")
            # Values count as different if they are written differently, as 0 and -0 are.
            written = f"SELECT DISTINCT CAST({value} AS VARCHAR) FROM {table} WHERE {value} IS NOT NULL"
            assert column["distinct"] == measured.count(written), (table, name)


def test_every_field(tmp_path):
    data = "INSERT INTO t SELECT CASE WHEN i < 200 THEN i WHEN i < 800 THEN -5 END FROM range(1000) r(i)"
    assert Measured(tmp_path, "CREATE TABLE t (n INTEGER)", data).tables["t"]["columns"]["n"] == {
        "distinct": 201,
        "nulls": 200,
        "min": -5,
        "max": 199,
        "width": 4,
        "mostCommon": [[-5, 0.6]],
        "histogram": [0, *range(1, 200, 2)],
    }


def test_values_at_the_edges(tmp_path):
    ddl = """CREATE TABLE t (f FLOAT, d DOUBLE, part DECIMAL(3,3), big BIGINT, day DATE, stamp TIMESTAMP, zoned TIMESTAMPTZ,
             clock TIME, flag BOOLEAN, body VARCHAR, bytes BLOB, absent INTEGER); CREATE TABLE vacant (a DATE, b VARCHAR)"""
    data = r"""SET TimeZone = 'America/New_York'; SET default_collation = 'nocase'; INSERT INTO t VALUES
      ('nan', 'inf', -0.5, 9223372036854775807, 'infinity', '-infinity', 'infinity', '24:00:00', true,
       repeat('é', 1000000) || 'a', '\xFF\x00', NULL),
      (0.1, -1.7976931348623157e308, 0.25, 9223372036854775806, '0044-03-15 (BC)', '9999-12-31 23:59:59.999999',
       '1800-01-01 00:00:00+00', '00:00:00.5', true, repeat('é', 1000000) || 'b', '', NULL),
      ('-inf', 5e-324, NULL, -9223372036854775808, '2024-02-29', '12000-01-01', '2024-01-01 12:00:00.5+02', NULL, false,
       E'"\\\n' || chr(0), NULL, NULL),
      (NULL, NULL, NULL, NULL, 'infinity', NULL, NULL, NULL, NULL, 'a', NULL, NULL),
      (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'A', NULL, NULL)"""
    measured = Measured(tmp_path, ddl, data)
    columns = measured.tables["t"]["columns"]
    assert {name: (column["min"], column["max"]) for name, column in columns.items() if "min" in column} == {
        "f": (0.1, 0.1),
        "d": (-1.7976931348623157e308, 5e-324),
        "part": (-0.5, 0.25),
        "big": (-(2**63), 2**63 - 1),
        "day": ("2024-02-29", "2024-02-29"),
        "stamp": ("9999-12-31 23:59:59.999999", "9999-12-31 23:59:59.999999"),
        "zoned": ("1800-01-01 00:00:00+00", "2024-01-01 10:00:00.5+00"),
        "clock": ("00:00:00.5", "00:00:00.5"),
        "body": ('"\\\n\0', "é" * 100),
    }
    assert columns["day"]["mostCommon"] == [["Infinity", 0.4], ["-Infinity", 0.2], ["2024-02-29", 0.2]]
    assert columns["flag"]["mostCommon"] == [[True, 0.4], [False, 0.2]]
    assert columns["body"]["mostCommon"] == [['"\\\n\0', 0.2], ["A", 0.2], ["a", 0.2]]
    assert (columns["body"]["distinct"], columns["body"]["histogram"]) == (5, ["é" * 100] * 3)
    assert (columns["body"]["width"], columns["bytes"]["width"]) == (pytest.approx(800_001.6), 1)
    assert (columns["absent"]["distinct"], columns["absent"]["nulls"]) == (0, 5)
    assert measured.tables["vacant"]["rows"] == 0
    for test in ["f = 0.1", "d > 0", "day > DATE '2030-01-01'", "body LIKE 'é%'", "absent < 3", "zoned < '2000-01-01'"]:
        assert 1 <= measured.estimate(f"SELECT 1 FROM t WHERE {test}") <= 3, test
    assert measured.estimate("SELECT 1 FROM vacant WHERE b = 'x' AND a > DATE '2020-01-01'") == 1


def test_odd_names(tmp_path):
    tables = [
        '"a.b"',
        "a.b",
        'a."c.d"',
        '"a.c".d',
        '"it\'s ""{0}"" \\ $1"',
        'a."""q"""',
        "MixedCase",
        "stage_totals",
        "t",
    ]
    columns = '("select" INT, "x.y" INT, "\'""\\\n{}" INT, t INT, column_id INT, "Ünï" INT)'
    ddl = 'CREATE SCHEMA a; CREATE SCHEMA "a.c";' + "".join(f"CREATE TABLE {table} {columns};" for table in tables)
    data = "".join(f"INSERT INTO {table} (t) FROM range({rows});" for rows, table in enumerate(tables, 2))
    measured = Measured(tmp_path, ddl + "CREATE VIEW v AS SELECT 1", data)
    assert len(measured.tables) == len(tables)
    for rows, table in enumerate(tables, 2):
        assert measured.estimate(f"SELECT 1 FROM {table}") == rows
    assert list(Measured(tmp_path, ddl, data, "--table", "T", "--table", '"a"."b"', "--table", "t").tables) == [
        "t",
        '"a"."b"',
    ]


def test_a_very_wide_table(tmp_path):
    ddl = f"CREATE TABLE t ({', '.join(f'c{i} INTEGER' for i in range(1700))})"
    columns = Measured(tmp_path, ddl, "INSERT INTO t (c0, c1699) VALUES (1, 2)").tables["t"]["columns"]
    assert (len(columns), columns["c0"]["max"], columns["c800"]["nulls"], columns["c1699"]["max"]) == (1700, 1, 1, 2)


def test_many_tables(tmp_path):
    ddl = "".join(f"CREATE TABLE t{i} (a INTEGER);" for i in range(510))
    tables = Measured(tmp_path, ddl, "INSERT INTO t509 VALUES (7)").tables
    assert (len(tables), tables["t509"]["columns"]["a"]["min"]) == (510, 7)


def test_a_sample_of_a_parquet_file(tmp_path):
    con = duckdb.connect(config={"threads": 1})
    con.execute(f"""SELECT setseed(0.5);
      COPY (SELECT i AS id, i // 20 AS batch, CAST(floor(pow(1000, random())) AS INTEGER) AS item,
              'p' || CAST(floor(pow(5000, random())) AS INTEGER) AS page, CASE WHEN i % 10 = 0 THEN i % 70 END AS rare,
              DATE '2026-01-01' - CAST(-100 * ln(random()) AS INTEGER) AS day, [i % 3] AS list
            FROM range(200000) r(i)) TO '{tmp_path}/events.parquet';
      CREATE VIEW events AS FROM '{tmp_path}/events.parquet'""")
    columns = ", ".join(f"{quoted(name)} {type}" for name, type, *_ in con.execute("DESCRIBE events").fetchall())
    measured = Measured(tmp_path, f"CREATE TABLE events ({columns})", "SELECT 1", "--sample-rows", 20000, con=con)
    facts = measured.tables["events"]
    columns = facts["columns"]
    assert (facts["rows"], columns["rare"]["nulls"], columns["id"]["min"], columns["id"]["max"]) == (
        200000,
        180000,
        0,
        199999,
    )
    assert [columns[name]["distinct"] for name in ["id", "rare", "list"]] == [200000, 7, 3]
    assert columns["batch"]["distinct"] == pytest.approx(10000, rel=0.1)
    assert columns["batch"]["mostCommon"] == []
    assert bisect_right(columns["id"]["histogram"], 50000) == pytest.approx(25, abs=2)
    for test in [
        "item = 1",
        "item IN (2, 3, 500)",
        "item > 900",
        "item BETWEEN 10 AND 20",
        "page = 'p2'",
        "page LIKE 'p12%'",
        "page >= 'p8'",
        "rare <> 10",
        "day < DATE '2025-01-01'",
        "day >= TIMESTAMP '2025-12-20 12:00:00'",
    ]:
        sql = f"SELECT 1 FROM events WHERE {test}"
        assert 1 / 1.7 < measured.estimate(sql) / measured.count(sql) < 1.7, test


@pytest.fixture
def misleading(tmp_path):
    """The test tables' own distributions, with so many rows that the rules that go by cost fire."""
    tables = Measured(tmp_path, (HERE / "schema.sql").read_text(), (HERE / "data.sql").read_text()).tables
    for position, facts in enumerate(tables.values()):
        facts["rows"] *= 100 ** (position % 4)
    (tmp_path / "large.json").write_text(json.dumps({"tables": tables}))
    return ["--catalog", tmp_path / "large.json"]


def test_statistics_never_change_the_rows(database, misleading):
    changed = [
        (sql, plan)
        for sql, plan, plain in zip(QUERIES, plans(QUERIES, *misleading), plans(QUERIES), strict=True)
        if plan != plain
    ]
    assert len(changed) > 20
    for sql, plan in changed:
        assert same_rows(database.as_written(sql), database.in_stages(plan)), sql


def test_cached_plans_equal_fresh_ones(misleading):
    stream = [
        generator.with_other_literals(generator.query(seed).sql, variant) for seed in range(200) for variant in range(5)
    ]
    words = ["plan", "--estimates", *misleading]
    assert answer_lines([*words, "--set", "query.plan.cache.enabled=true"], stream) == answer_lines(words, stream)


def test_mistakes_in_the_flags():
    schema = ["--catalog", HERE / "schema.sql"]
    for flags, cause in [
        ([], "no table"),
        ([*schema, "--table", "nope"], "unknown table"),
        ([*schema, "--from-pg-stats"], "only PostgreSQL"),
    ]:
        done = tufa("analyze", "--dialect", "duckdb", *flags)
        assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
