"""Runs the row tests through examples/interpreter, which walks the typed view and needs no SQL."""

import datetime
import json
import os
import re
import subprocess
from decimal import Decimal

import duckdb
import pytest
import random_queries
from generator_relations import Relations
from harness import CATALOG, LARGE, LAYOUT, ROOT, comparable, exact, plans, same_rows
from test_rows import QUERIES, SKIPPABLE, WAYS, is_sorted

INTERPRETER = os.environ.get("TUFA_INTERPRET", str(ROOT / "build" / "tufa-interpret"))
# The other tables hold bytes and text beyond ASCII, which the interpreter lacks.
TABLES = ["loose", "keyed", "spread", "copied", "vacant", "trips", "readings", "kinds"]
CACHE = ["--set", "query.plan.cache.enabled=true"]
SETTINGS = {
    "broadcast": ["--set", "numWorkers=1"],
    "hash": ["--set", "maxBroadcastRows=0"],
    "no-rules": ["--set", "skipPlannerRules=" + ",".join(SKIPPABLE)],
    "large": LARGE,
    "single-node": ["--set", "singleNode=true", "--workers", "1", *LARGE],
}
SETTING_NAMES = [*SETTINGS, "right-joins", "order", "order-on-one-node"]
# data.sql has the rows of these tables in this order.
SORTED = {"keyed": ["a"], "spread": ["a", "b"], "copied": ["a", "b"], "kinds": ["id"]}
FEATURES = ["mergingExchanges", "mergeJoins", "streamingAggregates", "streamingWindows", "bloomFilters"]


def literal(value):
    if isinstance(value, list):
        return f"CAST(ARRAY[{', '.join(map(literal, value))}] AS INTEGER ARRAY)"
    if isinstance(value, datetime.date):
        return f"{'TIMESTAMP' if isinstance(value, datetime.datetime) else 'DATE'} '{value}'"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else str(value)


def parsed(text, sql_type):
    if text is None:
        return None
    if sql_type.endswith(" ARRAY"):
        return [parsed(item, sql_type.removesuffix(" ARRAY")) for item in text]
    if sql_type == "INTERVAL":
        months, days, micros = map(int, text.split()[::2])
        return datetime.timedelta(days=months * 30 + days, microseconds=micros)
    readers = {"BOOLEAN": json.loads, "DECIMAL": Decimal, "REAL": float, "DOUBLE": float, "VARCHAR": str}
    readers |= dict.fromkeys(["DATE", "TIMESTAMP"], datetime.datetime.fromisoformat)
    return readers.get(sql_type.partition("(")[0], int)(text)


def rows_of(answer, convert=comparable):
    assert "error" not in answer, answer["error"]
    return [convert(list(map(parsed, row, answer["types"]))) for row in answer["rows"]]


@pytest.fixture(scope="module")
def interpret(database, tmp_path_factory):
    tables = {}
    for name in TABLES:
        rows = [f"({', '.join(map(literal, row))})" for row in database.standard.execute(f"FROM {name}").fetchall()]
        query = f"VALUES {', '.join(rows)}" if rows else "SELECT 1 LIMIT 0"
        tables[name] = {"query": query} | LAYOUT[name]
    path = tmp_path_factory.mktemp("interpreter") / "tables.json"
    path.write_text(json.dumps(tables))

    def run(queries, *flags):
        words = [INTERPRETER, *CATALOG, "--tables", path, "--set", "validatePlan=true", *flags]
        done = subprocess.run(words, input=";\n".join(queries), capture_output=True, text=True, timeout=300)
        assert done.returncode in (0, 1) and not done.stderr, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


@pytest.fixture(scope="module")
def right_joins(tmp_path_factory):
    path = tmp_path_factory.mktemp("interpreter") / "features.json"
    path.write_text(json.dumps({"engineFeatures": ["rightJoins"]}))
    return ["--catalog", str(path)]


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    path = tmp_path_factory.mktemp("interpreter") / "features.json"
    tables = {name: {"sortedBy": columns} for name, columns in SORTED.items()}
    path.write_text(json.dumps({"engineFeatures": FEATURES, "tables": tables}))
    return ["--catalog", str(path)]


@pytest.fixture(scope="module")
def settings(right_joins, features):
    return SETTINGS | {
        "right-joins": [*right_joins, *LARGE],
        "order": [*features, *LARGE],
        "order-on-one-node": [*features, *right_joins, *SETTINGS["single-node"]],
    }


def assert_same_rows_as_written(database, queries, answers):
    for sql, answer in zip(queries, answers, strict=True):
        assert "error" not in answer, sql
        expected = database.as_written(re.sub(r"/\*\+.*?\*/", "", sql))
        assert same_rows(expected, rows_of(answer), ordered=is_sorted(database, sql)), sql


@pytest.mark.parametrize("name", SETTING_NAMES)
def test_same_rows_in_the_interpreter(database, interpret, settings, name):
    assert_same_rows_as_written(database, QUERIES, interpret(QUERIES, *settings[name]))


def test_cached_plans_run_with_their_own_literals(database, interpret):
    def shifted(sql, step):
        return re.sub(r"(?<=[<=>+] )\d+\b", lambda digits: str(int(digits[0]) + step), sql)

    # With other keys, a scalar subquery may find two rows.
    varied = [sql for sql in QUERIES if shifted(sql, 1) != sql and "(SELECT p.b FROM spread p WHERE p.a = " not in sql]
    queries = [shifted(sql, step) for sql in varied for step in range(3)]
    answers = interpret(queries, *CACHE)
    assert_same_rows_as_written(database, queries, answers)
    assert sum(answer["fromCache"] for answer in answers) > len(varied)


def joins_in(node):
    below = {join for child in node["inputs"] for join in joins_in(child)}
    return below | {(node["type"], node["build"])} if node["op"] == "Join" else below


def test_every_join_type_and_build_side(database, interpret, right_joins):
    hows = ["LEFT", "FULL", "SEMI", "ANTI"]
    queries = [
        f"SELECT * FROM {left} l {how} JOIN {right} r ON l.a = r.a AND l.b <= r.b"
        for how in ["INNER", *hows]
        for left, right in [("keyed", "loose"), ("loose", "keyed"), ("spread", "loose")]
    ]
    used = set()
    for flags in (LARGE, [*LARGE, *right_joins]):
        assert_same_rows_as_written(database, queries, interpret(queries, *flags))
        used.update(*(joins_in(stage["root"]) for plan in plans(queries, *flags) for stage in plan["stages"]))
    assert used >= {(how, side) for how in hows for side in ("left", "right")}
    assert used >= {(how, "right") for how in ("INNER", "RIGHT", "RIGHT_SEMI", "RIGHT_ANTI")}


def features_in(node):
    used = {feature for child in node["inputs"] for feature in features_in(child)}
    if node.get("sortedInput"):
        used.add(node.get("type", node["op"]))
    return used | (node.keys() & {"mergeBy", "bloomFilterBytes"})


def test_every_use_of_order_and_of_bloom_filters(database, interpret, features):
    hows = ["INNER", "LEFT", "FULL", "SEMI", "ANTI"]
    queries = [
        *(f"SELECT * FROM spread l {how} JOIN keyed r ON l.a = r.a AND l.b >= r.b" for how in hows),
        *(
            f"SELECT l.a, COUNT(*) FROM spread l {how} JOIN spread r ON l.b = r.b AND l.a = r.a GROUP BY 1 ORDER BY 1"
            for how in hows
        ),
        "SELECT b FROM spread WHERE a = 2 ORDER BY b LIMIT 1",
        "SELECT a, b FROM spread ORDER BY a NULLS FIRST, b",
        "SELECT a, RANK() OVER (PARTITION BY a ORDER BY b), SUM(b) OVER (PARTITION BY b, a ORDER BY s) FROM loose",
        "SELECT k.a, l.b FROM keyed k LEFT JOIN loose l ON k.a = l.a WHERE k.b = 1",
    ]
    flags = [*features, *LARGE, "--set", "maxBroadcastRows=0"]
    assert_same_rows_as_written(database, queries, interpret(queries, *flags))
    used = set().union(*(features_in(stage["root"]) for plan in plans(queries, *flags) for stage in plan["stages"]))
    assert used == {*hows, "Sort", "Aggregate", "Window", "mergeBy", "bloomFilterBytes"}


def test_an_engine_may_ignore_the_order_and_bloom_filters(database, features):
    for sql, plan in zip(QUERIES, plans(QUERIES, *features, *LARGE, "--set", "maxBroadcastRows=0"), strict=True):
        assert same_rows(database.as_written(sql), database.in_stages(plan), ordered=is_sorted(database, sql)), sql


def test_every_distribution(database, interpret):
    queries = [
        f"SELECT /*+ joinOptions(left_distribution_type='{left}', right_distribution_type='{right}') */ l.a, r.s "
        f"FROM loose l {how} JOIN spread r ON l.b = r.b"
        for left in WAYS
        for right in WAYS
        for how in ("", "LEFT", "FULL")
    ]
    queries.append("WITH t AS (SELECT DISTINCT a FROM spread) SELECT x.a FROM t x JOIN t y ON x.a = y.a")
    used = {edge["distribution"] for plan in plans(queries) for stage in plan["stages"] for edge in stage["inputs"]}
    assert used == {*WAYS, "singleton"}
    assert_same_rows_as_written(database, queries, interpret(queries))


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT s, AVG(a), AVG(b), BIT_AND(a), BIT_OR(a), BOOL_AND(a > 1), REGR_AVGX(a, b), REGR_AVGY(a, b), REGR_SXY(a, b) FROM spread GROUP BY s",
        "SELECT id, LEAD(fare, 2) OVER w, LAG(fare IGNORE NULLS) OVER w, FIRST_VALUE(fare) OVER w, NTH_VALUE(fare, 2) OVER w, NTILE(4) OVER w FROM trips WINDOW w AS (ORDER BY id DESC)",
        "SELECT a, PERCENT_RANK() OVER (ORDER BY a), AVG(b) OVER (ORDER BY a DESC RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING EXCLUDE CURRENT ROW) FROM loose",
        "SELECT SUM(id) OVER (ORDER BY fare RANGE 5 PRECEDING), SUM(id) OVER (ORDER BY km RANGE 1.5 PRECEDING) FROM trips",
        "SELECT ABS(1 - fare), FLOOR(-fare), ROUND(km), LENGTH(city), LOWER(city), UPPER(city), RTRIM(city, 'o'), TRIM(city, 'Oo'), ARRAY_LENGTH(stops), MONTH(day), DAY(started), DATE_TRUNC('Years', started), LEAST(id, 3) FROM trips",
    ],
)
def test_functions_beyond_the_row_tests(database, interpret, sql):
    assert_same_rows_as_written(database, [sql], interpret([sql]))


@pytest.mark.parametrize(
    ("sql", "error"),
    [
        ("SELECT MD5(s) FROM loose", "lacks MD5"),
        ("SELECT APPROX_COUNT_DISTINCT(a) FROM vacant", "lacks APPROX_COUNT_DISTINCT"),
        ("SELECT DISTINCTCOUNT(a) FROM loose", "lacks DISTINCTCOUNT"),
        ("SELECT a FROM loose WHERE b = ?", "lacks parameters"),
        ("SELECT (SELECT p.b FROM spread p WHERE p.a = k.a) FROM keyed k", "more than one row"),
        ("SELECT a * 2147483647 FROM keyed WHERE a = 2", "does not fit INTEGER"),
    ],
)
def test_errors_say_what_is_wrong(interpret, sql, error):
    assert error in interpret([sql])[0]["error"]


@pytest.mark.parametrize("name", SETTING_NAMES)
def test_random_relations(interpret, settings, name):
    first = SETTING_NAMES.index(name) * 100
    queries = [Relations(seed).statement() for seed in range(first, first + 100)]
    compared = 0
    for query, answer in zip(queries, interpret([query.sql for query in queries], *settings[name]), strict=True):
        expected = random_queries.attempt(random_queries.database().as_written, query.reference)
        if not isinstance(expected, duckdb.Error):
            assert "error" not in answer, query.sql
            assert same_rows(expected, rows_of(answer, exact), query.ordered), query.sql
            compared += 1
    assert compared > 90


def test_a_write_is_refused_by_name(interpret):
    [answer] = interpret(["INSERT INTO loose FROM keyed"])
    assert "a statement that writes" in json.dumps(answer["error"])
