"""Shapes that generators of SQL make, with their rows."""

import pytest
from harness import Database, answers, plans, rewrites, same_rows


def nested(depth, call, inner):
    for _ in range(depth):
        inner = call.replace("@", inner)
    return inner


def listed(count, item, separator=", "):
    return separator.join(item.replace("#", str(number)) for number in range(count))


CASE = f"CASE (CASE a {listed(70, 'WHEN # THEN # % 3', ' ')} END) {listed(20, 'WHEN # THEN # + b', ' ')} ELSE 9 END"
KEYS = listed(80, "a + #")
QUERIES = {
    "a large operand": f"SELECT {CASE} FROM loose WHERE {CASE} > 1",
    "as a group key": f"SELECT {CASE}, SUM({CASE}) FROM loose GROUP BY {CASE} HAVING {CASE} < 9 ORDER BY {CASE}",
    "over group keys": f"SELECT {CASE} FROM loose GROUP BY a, b",
    "in grouping sets": f"SELECT {CASE} AS k, COUNT(*) FROM loose GROUP BY ROLLUP (k)",
    "in sets with its own columns": f"SELECT {CASE} FROM loose GROUP BY GROUPING SETS (({CASE}), (a, b), ())",
    "outside its key": f"SELECT {CASE}, {CASE.replace('ELSE 9', 'ELSE 8')} FROM loose GROUP BY CUBE (a, b, {CASE})",
    "twice in an aggregate": f"SELECT ARRAY_AGG(DISTINCT {CASE} ORDER BY {CASE}) FROM loose",
    "as a distinct sort key": f"SELECT DISTINCT {CASE} FROM loose ORDER BY {CASE}",
    "of an outer row": f"SELECT a, (SELECT COUNT(*) FROM copied c WHERE c.a < {CASE.replace('CASE a', 'CASE l.a').replace('+ b', '')}) FROM loose l",
    "many group keys": f"SELECT {KEYS}, (a + 70) * 2, COUNT(*) FROM loose GROUP BY {KEYS}, a + 75",
    "a long pipeline": "SELECT t.s FROM keyed t " + listed(70, "LEFT JOIN spread u# ON t.a + # + 100 = u#.a", " "),
    "WITH that hides another": "WITH p AS (SELECT 1 AS a), q AS (SELECT 2 AS a) SELECT * FROM (WITH r AS (SELECT * FROM q), "
    "q AS (SELECT a + 10 AS a FROM p), p AS (SELECT a + 20 AS a FROM q) SELECT * FROM p, q, r) x (a, b, c)",
}


@pytest.fixture(scope="module")
def database():
    return Database(optimizer=False)


@pytest.mark.parametrize("name", QUERIES)
def test_rows(database, name):
    sql = QUERIES[name]
    expected = database.as_written(sql)
    assert expected
    assert same_rows(expected, database.as_rewritten(rewrites([sql], "--set", "validatePlan=true")[0]))
    assert same_rows(expected, database.in_stages(plans([sql], "--set", "validatePlan=true")[0]))


def test_nested_simple_cases_stay_small(database):
    step = "CASE @ WHEN 1 THEN 2 WHEN 2 THEN 3 WHEN 3 THEN 1 ELSE b END"
    [answer] = rewrites([f"SELECT a, {nested(21, step, 'a')} FROM loose WHERE a BETWEEN 1 AND 3"])
    assert len(answer["sql"]) < 500_000
    assert same_rows(
        database.as_written("SELECT a, a FROM loose WHERE a BETWEEN 1 AND 3"), database.as_rewritten(answer)
    )


@pytest.mark.parametrize("dialect", ["duckdb", "trino", "spark", "postgres"])
def test_an_argument_that_a_spelling_repeats_is_written_once(dialect):
    calls = [
        nested(30, "REPLACE(@, 'a', 'b')", "city"),
        nested(20, "ROUND(@ * km, 2)", "km"),
        nested(20, "ROUND(@ * km)", "km"),
    ]
    [answer] = answers(["rewrite", "--dialect", dialect, "--format", "json"], [f"SELECT {', '.join(calls)} FROM trips"])
    assert len(answer["sql"]) < 100_000
