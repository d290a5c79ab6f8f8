"""Values, types, and what rules assume of them. Each case has its right answer beside it."""

import json
from datetime import datetime

import pytest
from harness import CATALOG, LARGE, Database, plans, rewrites, same_rows, tufa

SETTINGS = [[], LARGE, ["--set", "maxBroadcastRows=0"], ["--set", "keepJoinOrder=true"]]
GOOD = "readings r JOIN kinds k ON k.id = r.kind_id AND k.name = 'good'"
IS_GOOD = "kind_id IN (SELECT id FROM kinds WHERE name = 'good')"
MARCH_FIRST = "DATE '2024-01-31' + span = DATE '2024-03-01'"

CONSTANTS = [
    ("SELECT CASE WHEN CAST('true' AS BOOLEAN) THEN 1 ELSE 2 END, CASE WHEN 'no' THEN 1 ELSE 2 END", [(1, 2)]),
    ("SELECT a FROM keyed WHERE a = 1 AND 'true'::BOOLEAN", [(1,)]),
    ("SELECT a FROM keyed WHERE CAST(LOWER('F') AS BOOLEAN) OR a = 2", [(2,)]),
    ("SELECT COUNT(*) FROM (SELECT flag FROM twins UNION ALL SELECT CAST('t' AS BOOLEAN)) u WHERE flag", [(4,)]),
    ("SELECT CAST(CAST('-0.0' AS DOUBLE) AS VARCHAR), CAST(CAST('-0' AS REAL) AS VARCHAR)", [("-0.0", "-0.0")]),
    (
        "SELECT DATE '2024-01-01' + INTERVAL '1 day -01:00:00' = TIMESTAMP '2024-01-01 23:00:00', INTERVAL '36:00:00' = INTERVAL '36' HOUR",
        [(True, True)],
    ),
    ("SELECT CAST(- -9223372036854775808 AS VARCHAR)", [("9223372036854775808",)]),
    ("SELECT single BETWEEN 0e0 AND 0.1 FROM edges WHERE id = 4", [(False,)]),
    ("SELECT " + "NULLIF(" * 40 + "a" + ", 0.5)" * 39 + ", 3e0) FROM keyed WHERE a > 2", [(None,), (5,)]),
    ("SELECT TIMESTAMP '2024-02-01 10:00:00+02:00'", [(datetime(2024, 2, 1, 10),)]),
]
TYPES = [
    ("SELECT 10 / NULLIF(3, 0.0), 10 / NULLIF(a, 2.5), NULLIF(a, 3e0) FROM keyed WHERE a = 3", [(3, 3, None)]),
    ("SELECT NULLIF(big, 0e0) % 2 FROM edges WHERE id = 4", [(1,)]),
    ("SELECT LAG(a, 1, 2.6) OVER (ORDER BY a) / 2 FROM keyed WHERE a > 2", [(1,), (1,)]),
    ("SELECT COALESCE(b, -9223372036854775808) / 2 FROM spread WHERE a = 1", [(1,)]),
    ("SELECT CAST(COALESCE(wide, 0.5) AS VARCHAR) FROM edges WHERE id = 5", [("9" * 38,)]),
    ("SELECT wide = 2.4, wide IN (2.4, price + 9) FROM edges WHERE id = 8", [(False, False)]),
    ("SELECT id FROM edges WHERE wide IN (SELECT 3.0)", [(10,)]),
    ("SELECT ARRAY_AGG(a ORDER BY CAST('a' AS VARCHAR), a DESC) FROM keyed", [((5, 3, 2, 1, 0),)]),
    ("SELECT id FROM edges WHERE single IN (0.1, CAST('-inf' AS DOUBLE))", [(6,)]),
    ("SELECT -1 - tiny" + " + 0" * 40 + " FROM edges WHERE id = 6", [(127,)]),
    ("SELECT " + " + ".join(["big - big"] * 200) + " FROM edges WHERE id IN (5, 6)", [(0,), (0,)]),
    ("SELECT (" + " + ".join(["whole - whole"] * 200) + " + 7) / 2 FROM edges WHERE id = 6", [(3,)]),
]
CLAUSES = [
    ("SELECT ANY_VALUE(s ORDER BY a DESC), ANY_VALUE(s ORDER BY b, a) FROM keyed", [("w", "y")]),
    ("SELECT g, ANY_VALUE(id ORDER BY id DESC) FROM twins GROUP BY g", [(1, 2), (2, 4), (3, 6), (4, 5)]),
    ("SELECT DISTINCT ANY_VALUE(a ORDER BY a DESC) OVER () FROM keyed", [(5,)]),
    ("SELECT a FROM (SELECT a FROM keyed ORDER BY a LIMIT 2) t ORDER BY a DESC LIMIT 1", [(1,)]),
    (
        "SELECT CAST(moment AS TIMESTAMP(0)) FROM edges WHERE id IN (3, 6)",
        [(datetime(2024, 3, 1),), (datetime(1969, 12, 31, 23, 59, 59),)],
    ),
    (
        "SELECT CAST(x'010203' AS VARBINARY(2)), INTERVAL (price) DAY = INTERVAL '2' DAY FROM edges WHERE id = 4",
        [(b"\1\2", True)],
    ),
]
EQUAL_VALUES = [
    (
        f"SELECT id, n FROM (SELECT id, span, COUNT(*) OVER (PARTITION BY span) n FROM twins) t WHERE {MARCH_FIRST}",
        [(1, 3), (5, 3)],
    ),
    (
        "SELECT id, (SELECT MAX(k.a || ' ' || t.dbl) FROM keyed k WHERE k.a < t.g) FROM twins t WHERE g = 1",
        [(1, "0 -0.0"), (2, "0 0.0")],
    ),
    (
        "SELECT id FROM twins t WHERE EXISTS (SELECT 1 FROM keyed WHERE a = EXTRACT(MONTH FROM t.span) AND a > 0 LIMIT 1)",
        [(2,)],
    ),
    (
        "SELECT /*+ joinOptions(append_distinct_to_semi_join_project='true') */ COUNT(*) FROM trips p SEMI JOIN twins t ON p.day + t.span IN (DATE '2024-03-29', DATE '2024-03-30') AND p.id = t.g + 1",
        [(1,)],
    ),
    ("SELECT COUNT(DISTINCT CAST(dbl AS VARCHAR)) FROM (SELECT DISTINCT dbl FROM edges WHERE dbl = 0) t", [(1,)]),
    (
        "SELECT COUNT(DISTINCT span), DISTINCTCOUNT(span), COUNT(DISTINCT dbl * (id % 2 * 2 - 1)), COUNT(DISTINCT id) FROM twins",
        [(3, 3, 4, 6)],
    ),
    ("SELECT id FROM twins a WHERE NOT EXISTS (SELECT 1 FROM twins b WHERE b.span < a.span)", [(6,)]),
]
GUARDS = [
    (f"SELECT r.id FROM {GOOD} WHERE CAST(txt AS INTEGER) > 3", [(2,), (3,)]),
    ("SELECT r.id FROM readings r, kinds k WHERE LN(n) > 1 AND k.id = r.kind_id AND k.name = 'good'", [(2,), (3,)]),
    (f"SELECT id FROM readings WHERE {IS_GOOD} AND CAST(txt AS INTEGER) > 3", [(2,), (3,)]),
    (f"SELECT r.id, p.s FROM {GOOD} JOIN keyed p ON p.a = CAST(txt AS INTEGER)", [(1, None), (2, "w")]),
    (f"SELECT r.id FROM {GOOD}, keyed p WHERE p.a = CAST(txt AS INTEGER) AND p.b = k.id", [(1,)]),
    (f"SELECT COUNT(p.a) FROM {GOOD} LEFT JOIN keyed p ON p.a = CAST(txt AS INTEGER)", [(2,)]),
    (
        f"SELECT id FROM (SELECT r.id, txt FROM {GOOD}) t WHERE CAST(txt AS INTEGER) IN (SELECT a FROM keyed WHERE s = 'w')",
        [(2,)],
    ),
    ("SELECT n FROM (SELECT n FROM readings GROUP BY n HAVING MIN(kind) = 'good') t WHERE SQRT(n) = 2", [(4,)]),
    ("SELECT n FROM readings GROUP BY n HAVING MIN(kind) = 'good' AND SQRT(n) = 2", [(4,)]),
    (
        "SELECT id FROM (SELECT id, txt FROM readings QUALIFY MAX(kind) OVER (PARTITION BY txt) = 'good') t WHERE CAST(txt AS INTEGER) = 5",
        [(2,)],
    ),
    ("SELECT id FROM readings, UNNEST(marks) AS u (mark) WHERE CAST(txt AS INTEGER) = 5", [(2,), (2,)]),
    (
        "SELECT txt FROM (SELECT txt FROM readings EXCEPT SELECT txt FROM readings WHERE id > 4) t WHERE CAST(txt AS INTEGER) = 5",
        [("5",)],
    ),
    (
        "SELECT id, (SELECT SUM(CAST(txt AS INTEGER)) FROM readings r WHERE r.kind_id = k.id) FROM kinds k WHERE name = 'good'",
        [(1, 6), (2, 7)],
    ),
    (
        "SELECT id FROM kinds k WHERE name = 'good' AND EXISTS (SELECT 1 FROM readings r WHERE r.kind_id = k.id AND CAST(txt AS INTEGER) > 6)",
        [(2,)],
    ),
    (
        "SELECT SUM(CASE WHEN kind = 'good' THEN (SELECT MAX(b) FROM keyed WHERE a = CAST(txt AS INTEGER)) END) FROM readings",
        [(4,)],
    ),
    (
        "SELECT COUNT(COALESCE(CASE WHEN id > 4 THEN FALSE END, CAST(txt AS INTEGER) IN (SELECT a FROM keyed))) FROM readings",
        [(8,)],
    ),
    (
        "SELECT id FROM readings WHERE (id = 1 AND CAST(txt AS INTEGER) > 0) OR (id = 2 AND CAST(txt AS INTEGER) > 0)",
        [(1,), (2,)],
    ),
    (f"SELECT r.id FROM {GOOD} WHERE CAST(n AS DECIMAL(38,20)) > 4 OR SUBSTRING('abc', n, 1) = 'a'", [(1,), (3,)]),
    ("SELECT r.id FROM readings r CROSS JOIN vacant v WHERE LOG2(r.n) = 5", []),
    (
        "SELECT t.id FROM (SELECT * FROM readings WHERE NOT EXISTS (SELECT 1 FROM copied)) t, keyed p WHERE p.a = CAST(txt AS INTEGER)",
        [],
    ),
    (
        "SELECT k.id, x FROM kinds k JOIN LATERAL (SELECT SUM(CAST(txt AS INTEGER)) x FROM readings r WHERE r.kind_id = k.id) t ON k.name = 'good'",
        [(1, 6), (2, 7)],
    ),
    (
        "SELECT x FROM (SELECT name, (SELECT SUM(CAST(txt AS INTEGER)) FROM readings r WHERE r.kind_id = k.id) x FROM kinds k) t WHERE name = 'good'",
        [(6,), (7,)],
    ),
]
MOMENTS = [
    (
        "SELECT STDDEV_POP(1700000000123456789 + 0 * id), VAR_SAMP(0.1e0 + 0 * id), COVAR_POP(id, 0.7e0) FROM edges",
        [(0, 0, 0)],
    ),
    ("SELECT CORR(id, 0.1e0 + 0 * id), CORR(id, id) FROM edges", [("NaN", 1)]),
    ("SELECT VAR_POP(1e6 + id % 2) FROM twins", [(0.25,)]),
]


@pytest.fixture(scope="module")
def plain_engine():
    """It evaluates each expression where the SQL has it."""
    return Database(optimizer=False)


@pytest.mark.parametrize(("sql", "rows"), CONSTANTS + TYPES + CLAUSES + EQUAL_VALUES + GUARDS + MOMENTS)
def test_the_right_rows(database, plain_engine, sql, rows):
    for flags in SETTINGS:
        assert same_rows(rows, plain_engine.in_stages(plans([sql], *flags)[0])), flags
        answer = rewrites([sql], *flags)[0]
        for engine in (plain_engine, database):
            assert same_rows(rows, engine.as_rewritten(answer)), flags


def test_a_filter_that_tells_equal_values_apart_stays_above_except(plain_engine):
    """DuckDB's own optimizer gets this wrong."""
    rest = "SELECT span FROM twins WHERE id = 1 EXCEPT SELECT span FROM twins WHERE id = 2"
    assert plain_engine.in_stages(plans([f"SELECT * FROM ({rest}) t WHERE EXTRACT(DAY FROM span) = 30"])[0]) == []


@pytest.mark.parametrize(
    ("sql", "keys"),
    [
        ("keyed a JOIN loose b ON a.s = b.s AND a.a = CAST(b.s AS INTEGER)", 2),
        ("keyed a, loose b WHERE a.s = b.s AND a.a = CAST(b.s AS INTEGER)", 2),
        (
            "keyed a, loose b WHERE (a.b > 1 AND CAST(a.s AS INTEGER) = b.a) OR (b.b = 1 AND CAST(a.s AS INTEGER) = b.a)",
            1,
        ),
        ("keyed a JOIN loose b ON a.s = b.s WHERE a.a = CAST(b.s AS INTEGER)", 1),
    ],
)
def test_an_equality_that_can_fail_is_a_key_unless_the_join_guards_it(sql, keys):
    assert json.dumps(plans([f"SELECT 1 FROM {sql}"])[0]).count("nullsMatch") == keys


def test_the_two_zeros_stay_two_calls(plain_engine):
    sql = "SELECT MIN(ATAN2(0e0, -id)) > 0, MIN(ATAN2(CAST('-0.0' AS DOUBLE), -id)) > 0 FROM twins"
    assert plain_engine.in_stages(plans([sql])[0]) == [(True, False)]


def test_the_outer_order_wins_over_a_limited_subquery(database):
    sql = "SELECT a FROM (SELECT a FROM keyed ORDER BY a LIMIT 2) t ORDER BY a DESC"
    assert database.as_rewritten(rewrites([sql])[0]) == [(1,), (0,)]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("NULLIF(whole, 0.5)", "INTEGER"),
        ("NULLIF(code, 'longer')", "VARCHAR(3)"),
        ("LEAD(day, 1, moment) OVER ()", "DATE"),
        ("LAG(code, 1, 'longer') OVER ()", "VARCHAR"),
        ("GREATEST(code, 'longer')", "VARCHAR"),
        ("COALESCE(code, ?)", "VARCHAR"),
        ("day + GREATEST(INTERVAL '1' DAY, '30 hours')", "TIMESTAMP"),
        ("-9223372036854775808", "BIGINT"),
        ("-9223372036854775809", "DECIMAL(19,0)"),
        ("COALESCE(wide, fine)", "DECIMAL(38,0)"),
        ("COALESCE(fine, big)", "DECIMAL(38,20)"),
        ("wide % 0.3", "DOUBLE"),
        ("ROUND(single, 1)", "REAL"),
    ],
)
def test_result_types(expression, expected):
    assert plans([f"SELECT {expression} FROM edges"])[0]["resultSchema"][0]["type"] == expected


def test_a_parameter_after_any_is_an_array(database):
    sql = "SELECT a FROM keyed WHERE a = ANY ($1)"
    assert plans([sql])[0]["parameters"] == ["INTEGER ARRAY"]
    assert sorted(database.plain.execute(rewrites([sql])[0]["sql"], [[1, 3, 4]]).fetchall()) == [(1,), (3,)]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("SELECT a FROM keyed WHERE s = ANY ('{x,y}')", "array that is written as a string"),
        ("SELECT APPROX_PERCENTILE(a, 0.1 ORDER BY a DESC) FROM keyed", "takes no ORDER BY"),
        ("SELECT GROUPING(a) FILTER (WHERE a > 1) FROM keyed GROUP BY ROLLUP (a)", "takes no FILTER"),
        ("SELECT a FROM keyed GROUP BY ROLLUP (DISTINCT a)", "takes no DISTINCT"),
        ("SELECT CAST(moment AS TIMESTAMP(1)) FROM edges", "TIMESTAMP(1)"),
    ],
)
def test_what_would_be_dropped_is_refused(sql, words):
    assert words in plans([sql])[0]["error"]["message"]


def test_an_engine_whose_any_value_would_drop_the_order_gets_another_function():
    done = tufa("rewrite", *CATALOG, "--dialect", "trino", "-e", "SELECT ANY_VALUE(a ORDER BY b) FROM keyed")
    assert 'array_agg(t1."a" ORDER BY t1."b"' in done.stdout


def test_a_cached_plan_follows_the_truth_of_a_string():
    queries = [f"SELECT CASE WHEN CAST('{word}' AS BOOLEAN) THEN 1 ELSE 2 END" for word in ("t", "f", "y")]
    assert plans(queries, "--set", "query.plan.cache.enabled=true") == plans(queries)


def test_dropped_rows_are_not_summed_into_a_type_without_headroom():
    def sums(column):
        sql = f"SELECT k.name, SUM({column}) FROM readings r JOIN kinds k ON k.id = r.kind_id GROUP BY 1"
        return tufa("explain", *CATALOG, *LARGE, "--phase", "JOIN_ORDER", "-e", sql).stdout.count("SUM(")

    assert (sums("r.id"), sums("r.n")) == (2, 1)


def cube_over(definition, database, folder):
    words = ["cube", *CATALOG, "--writer", "duckdb", "--reader", "duckdb", "--format", "json"]
    cube = json.loads(tufa(*words, "-e", f"CREATE MATERIALIZED VIEW stored AS {definition}").stdout)
    for statement in cube["build"]:
        database.plain.execute(statement)
    (folder / "cube.json").write_text(json.dumps(cube["catalog"]))
    return cube, ["--catalog", str(folder / "cube.json")]


@pytest.mark.parametrize(
    ("definition", "sql", "fits", "rows"),
    [
        (
            "SELECT g, STDDEV_POP(0.1e0 + 0 * id) AS d, CORR(id, 0.1e0 + 0 * id) AS c FROM edges GROUP BY g",
            "SELECT STDDEV_POP(0.1e0 + 0 * id), CORR(id, 0.1e0 + 0 * id) FROM edges",
            True,
            [(0, "NaN")],
        ),
        (
            "SELECT span, COUNT(*) AS n FROM twins GROUP BY 1",
            f"SELECT COUNT(*) FROM twins WHERE {MARCH_FIRST}",
            False,
            [(2,)],
        ),
        (
            "SELECT dbl, COUNT(*) AS n FROM twins GROUP BY 1",
            "SELECT COUNT(*) FROM twins WHERE dbl * 2 = 0",
            True,
            [(3,)],
        ),
        (
            "SELECT g, ANY_VALUE(id) AS one FROM twins GROUP BY 1",
            "SELECT ANY_VALUE(id ORDER BY id DESC) FROM twins",
            False,
            [(6,)],
        ),
    ],
)
def test_a_cube_keeps_the_values(tmp_path, definition, sql, fits, rows):
    database = Database()
    answer = rewrites([sql], *cube_over(definition, database, tmp_path)[1])[0]
    assert ('"stored"' in answer["sql"]) == fits
    assert database.as_rewritten(answer) == rows


@pytest.mark.parametrize(
    "query",
    [
        "SELECT COUNT(*) AS n FROM trips WHERE day < CURRENT_DATE",
        "SELECT started < CURRENT_TIMESTAMP AS past, COUNT(*) AS n FROM trips GROUP BY 1",
        "SELECT SUM(NOW() - millis) AS age FROM trips",
        "SELECT COUNT(*) FILTER (WHERE millis > AGO('P1D')) AS n FROM trips",
    ],
)
def test_a_cube_that_reads_the_clock_loads_and_answers_nothing(tmp_path, query):
    cube, fragment = cube_over(query, Database(), tmp_path)
    assert "reads the clock" in cube["metrics"][0]["warnings"][0]
    explained = tufa("explain", *CATALOG, *fragment, "-e", query).stdout
    assert "Scan trips" in explained
    assert "stored does not fit: its definition reads the clock" in explained
