"""INSERT and CREATE TABLE AS leave the same table on DuckDB as written, as rewritten, and stage by stage."""

import json
from collections import Counter

import duckdb
import jsonschema
import pytest
from harness import (
    CATALOG,
    HERE,
    LARGE,
    LAYOUT,
    ROOT,
    STANDARD,
    TYPES_CATALOG,
    answers,
    comparable,
    plans,
    quoted,
    rewrites,
    tufa,
)
from test_rows import SKIPPABLE

WORKERS = 3
TABLES = ["loose", "keyed", "spread", "copied", "vacant", "trips", "twins", "readings", "kinds"]
SOURCES = [
    "SELECT a, b, s FROM loose WHERE a + b > 0 AND s IS NOT NULL",
    "SELECT a, b, 'k' FROM keyed",
    "SELECT b, a, 'k' FROM keyed",
    "SELECT a, a, 'same' FROM keyed",
    "SELECT a, b, 'c' FROM copied",
    "FROM spread WHERE a IS NOT NULL",
    "FROM vacant WHERE s > ''",
    "SELECT 1, 2, 'never' WHERE 1 = 0",
    "VALUES (1, 2, 'x'), ('2', 2.5, 3), (2.6, NULL, DATE '2024-02-29')",
    "VALUES ((SELECT MAX(a) FROM keyed), 1, 'sub'), (7, 8, 'plain')",
    "VALUES (10, 1, 'a'), (9, 1, 'b'), (100, 1, 'c') ORDER BY 1 LIMIT 2",
    "SELECT a, COUNT(*), MIN(s) FROM spread WHERE a > 0 GROUP BY a",
    "SELECT b, COUNT(DISTINCT a), 'g' FROM keyed GROUP BY b",
    "SELECT COUNT(*), SUM(b), 'total' FROM loose",
    "SELECT id, km, started FROM trips WHERE km BETWEEN 0 AND 99 AND started IS NOT NULL",
    "SELECT k.a, l.b, 'j' FROM loose l JOIN keyed k ON l.a = k.a",
    "SELECT COALESCE(p.a, 9), k.b, 'outer' FROM keyed k LEFT JOIN spread p ON p.a = k.a",
    "SELECT a, b, 'top' FROM keyed ORDER BY b DESC, a LIMIT 3 OFFSET 1",
    "SELECT a, 1, 'sorted' FROM keyed ORDER BY b, a DESC",
    "SELECT a, RANK() OVER (PARTITION BY b ORDER BY a), 'w' FROM keyed",
    "((SELECT a, b, 'u' FROM keyed) UNION ALL (VALUES (8, 1.5, 'v')))",
    "WITH g AS (SELECT b, MAX(a) AS m FROM keyed GROUP BY b) SELECT x.m, y.b, 'g' FROM g x JOIN g y ON x.m >= y.b",
    "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 7) SELECT n, n, 'r' FROM r",
    # The casts fail on the rows that the join drops.
    "SELECT txt, 1, kind FROM readings JOIN kinds ON kind_id = kinds.id WHERE name = 'good' AND txt IS NOT NULL",
]
STATEMENTS = [(table, f"INSERT INTO {table} {query}") for table in ["loose", "spread", "copied"] for query in SOURCES]
STATEMENTS += [("made", f"CREATE TABLE made (x, y, z) AS {query}") for query in SOURCES if "'2'" not in query]
STATEMENTS += [
    ("spread", "INSERT INTO spread (s, a) SELECT 'only', b FROM loose"),
    ("spread", "INSERT INTO spread BY NAME SELECT 'named' AS S, a + 1 AS a FROM keyed"),
    ("spread", "INSERT INTO spread SELECT p.a, k.b, 'padded' FROM keyed k LEFT JOIN spread p ON p.a = k.a"),
    ("spread", "INSERT INTO spread SELECT k.a, p.b, 'full' FROM keyed k FULL JOIN spread p ON p.a = k.a"),
    ("spread", "INSERT INTO spread SELECT a, COUNT(*), 'sets' FROM keyed GROUP BY ROLLUP (a)"),
    ("spread", "WITH spread AS (FROM keyed) INSERT INTO spread SELECT b, a, 'before' FROM spread"),
    ("loose", "WITH x AS (SELECT 4 AS n) insert into main.loose (b) WITH y AS (SELECT n + 1 AS n FROM x) FROM y"),
    ("loose", "INSERT INTO loose (SELECT NULL, NULL, NULL)"),
    ("keyed", "INSERT INTO keyed SELECT a + 10, b, s FROM keyed"),
    ("vacant", "INSERT INTO vacant AS v (b) VALUES (1), (2)"),
    ("trips", "INSERT INTO trips (id, day, started, stops) VALUES (90, '2024-01-31', DATE '2024-02-01', [1.6, NULL])"),
    ("trips", "INSERT INTO trips (id, shared, fare, stops) VALUES (90, 1, 1.005, '[1, 2]'), (91, 'false', 2e0, [])"),
    ("made", "CREATE TABLE made AS FROM city_totals"),
    ("made", "CREATE TABLE IF NOT EXISTS made (x) AS (SELECT a, NULL AS nothing, [NULL] AS l FROM keyed) WITH DATA"),
    ("made", "CREATE OR REPLACE TABLE made AS SELECT a, s FROM keyed ORDER BY b WITH NO DATA"),
    ('a "b', """CREATE TABLE "a ""b" AS SELECT a AS "select", s AS "it's" FROM keyed"""),
    ("stage_2", "CREATE TABLE stage_2 AS SELECT b, COUNT(*) AS n FROM keyed GROUP BY b"),
    ("spread", "CREATE OR REPLACE TABLE spread AS SELECT s, a + 1 AS a FROM spread"),
]
WAYS = {
    "default": [],
    "hash": ["--set", "maxBroadcastRows=0"],
    "no-rules": ["--set", "skipPlannerRules=" + ",".join(SKIPPABLE)],
    "large": LARGE,
    "single-node": ["--set", "singleNode=true"],
}


def connect(script, settings=""):
    con = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    con.execute(script + settings)
    return con


def contents(con, table):
    rows = con.execute(f"FROM {quoted(table)}").fetchall()
    return [column[0] for column in con.description], Counter(map(comparable, rows))


def after(con, sql, table):
    """The count that the statement gives, and the names and rows that it leaves."""
    con.begin()
    try:
        return con.execute(sql).fetchall(), *contents(con, table)
    finally:
        con.rollback()


def share(table, worker):
    facts = LAYOUT.get(table, {})
    place = f"hash({', '.join(facts['partitionedBy'])})" if "partitionedBy" in facts else "rowid"
    return "TRUE" if facts.get("replicated") else f"{place} % {WORKERS} = {worker}"


class Cluster:
    """A schema for each worker, and one for the stages that run once, which has only the replicated tables."""

    def __init__(self, script):
        self.con = connect(script, "PRAGMA disable_optimizer; CREATE SCHEMA once;")
        for worker in range(WORKERS):
            self.con.execute(f"CREATE SCHEMA w{worker}")
            for table in TABLES:
                self.con.execute(f"CREATE TABLE w{worker}.{table} AS FROM {table} WHERE {share(table, worker)}")
        self.con.execute("CREATE TABLE once.copied AS FROM copied")
        self.con.execute("".join(f"DROP TABLE main.{table};" for table in TABLES))

    def received(self, edge, producer, worker):
        senders = range(WORKERS) if producer["parallel"] else [None]
        senders = [worker] if edge["distribution"] == "local" else senders
        rows = " UNION ALL ".join(f"FROM out_{producer['id']}_{sender}" for sender in senders)
        keys = [producer["schema"][ordinal] for ordinal in edge.get("keys", [])]
        hashed = ", ".join(f"CAST({quoted(key['name'])} AS {key['type']})" for key in keys)
        place = {"hash": f"hash({hashed})", "random": "row_number() OVER ()"}.get(edge["distribution"])
        if place is None:
            return rows
        return f"SELECT * EXCLUDE (place) FROM (SELECT *, {place} AS place FROM ({rows})) WHERE place % {WORKERS} = {worker}"

    def run_task(self, stage, stages, worker):
        self.con.execute("SET schema = 'once'" if worker is None else f"SET schema = 'w{worker}'")
        for edge in stage["inputs"]:
            assert (edge["distribution"] == "singleton") != stage["parallel"]
            rows = self.received(edge, stages[edge["stage"]], worker)
            self.con.execute(f"CREATE OR REPLACE TEMP TABLE {edge['name']} AS {rows}")
        sql = stage["sql"]
        if stage["root"]["op"] == "Write":
            [(count,)] = self.con.execute(sql).fetchall()
            sql = f"SELECT {count}::BIGINT AS {quoted(stage['schema'][0]['name'])}"
        self.con.execute(f"CREATE TEMP TABLE out_{stage['id']}_{worker} AS {sql}")

    def after(self, plan, table):
        stages = {stage["id"]: stage for stage in plan["stages"]}
        self.con.begin()
        try:
            for stage in plan["stages"]:
                for worker in range(WORKERS) if stage["parallel"] else [None]:
                    self.run_task(stage, stages, worker)
            return self.con.execute("FROM out_0_None").fetchall(), *self.gathered(table)
        finally:
            self.con.rollback()

    def gathered(self, table):
        shares = []
        for worker in range(WORKERS):
            self.con.execute(f"SET schema = 'w{worker}'")
            names, rows = contents(self.con, table)
            shares.append(rows)
            if "partitionedBy" in LAYOUT.get(table, {}):
                assert not self.con.execute(f"FROM {table} WHERE NOT ({share(table, worker)})").fetchall()
        if LAYOUT.get(table, {}).get("replicated"):
            assert all(rows == shares[0] for rows in shares)
            return names, shares[0]
        return names, sum(shares, Counter())


@pytest.fixture(scope="module")
def script():
    return (HERE / "schema.sql").read_text() + (HERE / "data.sql").read_text()


@pytest.fixture(scope="module")
def expected(script):
    con = connect(script, STANDARD)
    return [after(con, sql, table) for table, sql in STATEMENTS]


def each_statement(expected, planned):
    for (table, sql), outcome, answer in zip(STATEMENTS, expected, planned, strict=True):
        assert "error" not in answer, (sql, answer)
        yield table, sql, outcome, answer


@pytest.mark.parametrize("way", ["default", "no-rules", "large"])
def test_the_rewritten_statement_leaves_the_same_table(script, expected, way):
    con = connect(script)
    for table, sql, outcome, answer in each_statement(expected, rewrites([sql for _, sql in STATEMENTS], *WAYS[way])):
        assert after(con, answer["sql"], table) == outcome, sql


@pytest.mark.parametrize("way", ["default", "hash", "no-rules", "large"])
def test_the_stages_leave_the_same_table_on_the_right_workers(script, expected, way):
    cluster = Cluster(script)
    for table, sql, outcome, plan in each_statement(expected, plans([sql for _, sql in STATEMENTS], *WAYS[way])):
        assert not plan["stages"][-1]["parallel"]
        assert cluster.after(plan, table) == outcome, sql


def test_a_single_node_writes_in_its_last_stage(script, expected):
    con = connect(script)
    planned = plans([sql for _, sql in STATEMENTS], *WAYS["single-node"])
    for table, sql, outcome, plan in each_statement(expected, planned):
        stages = {stage["id"]: stage for stage in plan["stages"]}
        inputs = [
            f"CREATE OR REPLACE TEMP TABLE {edge['name']} AS {stages[edge['stage']]['sql']};"
            for stage in plan["stages"]
            for edge in stage["inputs"]
        ]
        assert stages[0]["root"]["op"] == "Write"
        assert after(con, "".join(inputs) + stages[0]["sql"], table) == outcome, sql


# As written, DuckDB 1.5 lets these read their own rows.
@pytest.mark.parametrize(
    "query",
    [
        "FROM keyed UNION ALL FROM loose",
        "FROM keyed UNION ALL FROM loose ORDER BY b",
        "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r, loose WHERE n < 4 AND a = 4) SELECT 4, n, 'r' FROM r",
    ],
)
def test_an_insert_does_not_read_its_own_rows(script, query):
    con = connect(script, STANDARD)
    outcome = after(con, f"CREATE TEMP TABLE earlier AS {query}; INSERT INTO loose FROM earlier", "loose")
    sql = f"INSERT INTO loose {query}"
    assert after(con, rewrites([sql])[0]["sql"], "loose") == outcome
    assert Cluster(script).after(plans([sql])[0], "loose") == outcome


def test_the_plans_fit_the_schema():
    schema = jsonschema.Draft202012Validator(json.loads((ROOT / "docs" / "plan.schema.json").read_text()))
    for plan in plans([sql for _, sql in STATEMENTS[::8]]):
        schema.validate(plan)
        assert plan["resultSchema"] == [{"name": "count", "type": "BIGINT", "nullable": False}]


def test_rows_are_stored_in_the_order_of_the_query(script):
    sql = "CREATE TEMP TABLE made AS SELECT a FROM keyed ORDER BY b DESC, a"
    for answer in [rewrites([sql])[0], plans([sql], *WAYS["single-node"])[0]["stages"][-1]]:
        con = connect(script, answer["sql"])
        assert con.execute("FROM temp.made").fetchall() == [(3,), (5,), (0,), (1,), (2,)]


def test_parameters_take_the_types_of_their_columns(script):
    sql = "INSERT INTO copied VALUES (?, ?, ?)"
    assert answers(["plan"], [sql], CATALOG)[0]["parameters"] == ["SMALLINT", "DECIMAL(4,1)", "VARCHAR"]
    con = connect(script)
    con.execute(rewrites([sql])[0]["sql"], [9, 1.5, "p"])
    assert con.execute("SELECT a, b::DOUBLE, s FROM copied WHERE a = 9").fetchall() == [(9, 1.5, "p")]


@pytest.mark.parametrize(
    ("table", "sql"),
    [
        ("people", "INSERT INTO people SELECT * REPLACE (id + 10 AS id) FROM people"),
        ("people", "INSERT INTO people (id, mail, nick, feels) SELECT id + 10, nick, mail, 'ok' FROM people"),
        (
            "people",
            "INSERT INTO people (id, home, bits, mail) VALUES (20, ('Oslo', '1'), NULL, 'A'), (21, NULL, NULL, 1)",
        ),
        ("people", "INSERT INTO people (id, home, tags) VALUES (20, {'zip code': 1, city: 'Rome'}, MAP {'a': 1.0})"),
        (
            "people",
            "INSERT INTO people (id, doc, feels, seen) VALUES (20, '{\"b\": 2}', 'sad', '2024-01-01 10:00:00+02')",
        ),
        ("people", "INSERT INTO people (id, seen, born, nick) SELECT id + 10, born, seen, token FROM people"),
        ("notes", "INSERT INTO notes SELECT mail, feels, born FROM people WHERE feels <> 'happy'"),
        ("hosts", "INSERT INTO hosts VALUES (3, 65535, [4000000000, 1])"),
        ("made", "CREATE TABLE made AS FROM people"),
    ],
)
def test_values_of_other_types(table, sql):
    script = (HERE / "types.sql").read_text() + ";SET TimeZone = 'UTC';"
    [answer] = answers(["rewrite", "--dialect", "duckdb", "--format", "json"], [sql], TYPES_CATALOG)
    assert "error" not in answer, answer

    def as_text(statement):
        con = connect(script, statement)
        return Counter(con.execute(f"SELECT CAST(COLUMNS(*) AS VARCHAR) FROM {table}").fetchall())

    assert as_text(answer["sql"]) == as_text(sql)


GENERATED = """
CREATE TABLE typed (a INTEGER, twice INTEGER GENERATED ALWAYS AS (a * 2) VIRTUAL, b INTEGER);
CREATE TABLE short (a INTEGER, twice AS (a * 2), b INTEGER);
"""


def rewritten_after(script, *flags):
    """What the last statement of a script gives."""
    return json.loads(tufa("rewrite", "--format", "json", *flags, "-e", script).stdout.splitlines()[-1])


@pytest.mark.parametrize("table", ["typed", "short"])
def test_a_generated_column_is_passed_over(table):
    con = connect(GENERATED)
    con.execute(rewritten_after(f"{GENERATED} INSERT INTO {table} VALUES (3, 4)")["sql"])
    assert con.execute(f"FROM {table}").fetchall() == [(3, 6, 4)]


@pytest.mark.parametrize(
    ("script", "columns"),
    [
        ("INSERT INTO typed (twice) VALUES (1)", None),
        ("INSERT INTO typed BY NAME SELECT 1 AS twice", None),
        ("SET sql.dialect = 'postgres'; INSERT INTO typed VALUES (1, 2)", None),
        ("SET sql.dialect = 'postgres'; INSERT INTO typed VALUES (1)", '("a")'),
        ("ALTER TABLE typed ALTER twice TYPE BIGINT; INSERT INTO typed VALUES (1, 2)", '("a", "b")'),
        ("ALTER TABLE typed ALTER twice DROP EXPRESSION IF EXISTS; INSERT INTO typed (twice) VALUES (1)", '("twice")'),
        ("CREATE TABLE t AS FROM typed; INSERT INTO t VALUES (1, 2, 3)", '("a", "twice", "b")'),
        ("CREATE TABLE t (LIKE typed); INSERT INTO t VALUES (1, 2, 3)", '("a", "twice", "b")'),
        ("CREATE TABLE t (LIKE typed INCLUDING GENERATED); INSERT INTO t VALUES (1, 2)", '("a", "b")'),
        ("CREATE TABLE t (id INT GENERATED BY DEFAULT AS IDENTITY (START 5)); INSERT INTO t VALUES (1)", '("id")'),
    ],
)
def test_which_columns_are_generated(script, columns):
    answer = rewritten_after(GENERATED + script)
    if columns is None:
        assert "twice is generated" in answer["error"]["message"]
    else:
        assert f" {columns} SELECT" in answer["sql"]


# Two times that differ before they are rounded would be hashed to two workers, and be equal there.
@pytest.mark.parametrize(
    ("definition", "reason"),
    [
        ("TIMESTAMP_S", "rounds"),
        ("TIMESTAMP(3) WITH TIME ZONE", "rounds"),
        ("TIMESTAMP AS (MAKE_TIMESTAMP(n)) STORED", "computes"),
        ("TIMESTAMP(6)", None),
    ],
)
def test_a_partition_key_that_the_engine_changes_is_refused(tmp_path, definition, reason):
    (tmp_path / "t.sql").write_text(f"CREATE TABLE t (n BIGINT, k {definition})")
    (tmp_path / "t.json").write_text('{"tables": {"t": {"partitionedBy": ["k"]}}}')
    catalog = ["--catalog", tmp_path / "t.sql", "--catalog", tmp_path / "t.json"]
    sql = "INSERT INTO t VALUES (1)" if reason == "computes" else "INSERT INTO t VALUES (1, '2024-01-01 10:00:00.4')"
    cluster, single = answers(["plan"], [sql, f"SET singleNode = true; {sql}"], catalog)
    assert reason in cluster["error"]["hint"] if reason else "stages" in cluster
    assert "stages" in single


def test_a_parameter_in_the_select_list_takes_the_type_of_its_column(script):
    sql = "INSERT INTO copied SELECT ?, ? AS b, s FROM keyed WHERE a = ?"
    assert plans([sql])[0]["parameters"] == ["SMALLINT", "DECIMAL(4,1)", "INTEGER"]
    con = connect(script)
    con.execute(rewrites([sql])[0]["sql"], [9, 1.5, 1])
    assert con.execute("SELECT a, b::DOUBLE FROM copied WHERE a = 9").fetchall() == [(9, 1.5)]
    assert plans(["INSERT INTO copied (a) SELECT x FROM (SELECT ? AS x)"])[0]["error"]["code"] == "TYPE_MISMATCH"


def test_a_string_in_postgres_takes_the_type_of_its_column(script):
    con = connect(script)
    con.execute(rewrites(["SET sql.dialect = 'postgres'; INSERT INTO trips (id, stops) SELECT 90, '{1,2}'"])[0]["sql"])
    assert con.execute("SELECT stops FROM trips WHERE id = 90").fetchall() == [([1, 2],)]


@pytest.mark.parametrize(("target", "scan"), [("sales_hourly", "Scan orders"), ("other", "Scan sales_hourly")])
def test_a_cube_is_not_filled_from_itself(target, scan):
    shop = ["--catalog", ROOT / "examples/shop.sql", "--catalog", HERE.parent / "formats/cube-1.json"]
    query = "SELECT category, SUM(total) AS revenue FROM orders JOIN products USING (product_id) GROUP BY 1"
    assert scan in tufa("explain", *shop, "-e", f"CREATE OR REPLACE TABLE {target} AS {query}").stdout


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("CREATE TABLE n AS SELECT a FROM keyed WHERE b = ?; FROM n", "INTEGER"),
        ("CREATE TABLE n AS SELECT NOW() - 5 AS a; FROM n", "BIGINT"),
        ("SET sql.dialect = 'postgres'; CREATE TABLE n AS SELECT NULL AS a; FROM n", "VARCHAR"),
        # A later row may hold hours.
        ("CREATE TABLE n AS SELECT INTERVAL 1 DAY AS a; SELECT DATE '2024-01-01' + a FROM n", "TIMESTAMP"),
    ],
)
def test_a_script_gets_the_table_that_the_plan_makes(script, expected):
    made, read = map(json.loads, tufa("plan", *CATALOG, "-e", script).stdout.splitlines())
    assert "stages" in made
    assert read["resultSchema"][0]["type"] == expected
