"""What FROM and WITH can hold besides tables and joins, against DuckDB: series, ASOF joins and recursion."""

import itertools
import json

import jsonschema
import pytest
from harness import LARGE, ROOT, answer_lines, answers, plans, rewrites, same_rows

SERIES = [
    "SELECT * FROM range(3), generate_series(5, 1, -2)",
    "SELECT r.range, n FROM range(2, 4) r, main.generate_series(1, 2) AS g (n)",
    "SELECT * FROM range(10, 0, -4) WITH ORDINALITY",
    "SELECT COUNT(*) FROM range(5, 1), range(NULL) b",
    "SELECT * FROM range(1000000000000) LIMIT 2",
    "SELECT * FROM generate_series(DATE '2024-01-31', DATE '2024-05-01', INTERVAL 1 MONTH)",
    "SELECT epoch(t) FROM range(TIMESTAMPTZ '2024-01-01 00:00:00+02', TIMESTAMPTZ '2024-01-01 00:00:00+00', INTERVAL 50 MINUTE) r (t)",
    "SELECT a, n FROM loose, generate_series(a, b) AS g (n)",
    "SELECT a, n FROM spread LEFT JOIN range(a) AS g (n) ON n > 0",
    "SELECT a, (SELECT SUM(n) FROM range(a) AS g (n)) FROM keyed",
    "SELECT n, COUNT(a) FROM range(4) AS g (n) LEFT JOIN loose ON a = n GROUP BY n",
    "SELECT u.unnest, v.p['x'] FROM UNNEST([1, 2]) u, UNNEST([{x: 3, y: 4}]) AS v (p)",
]
IMPLICIT_LATERAL = [
    "SELECT k.a, n FROM keyed k, (SELECT COUNT(*) AS n FROM loose l WHERE l.a = k.a)",
    "SELECT k.a, t.b FROM keyed k LEFT JOIN (SELECT l.b FROM loose l WHERE l.a = k.a ORDER BY 1 LIMIT 1) t ON TRUE",
    "SELECT (SELECT y FROM (VALUES (10)) v (a), (SELECT a AS y)) FROM keyed",
]
ASOF = [
    "SELECT s, a, keyed.a FROM spread ASOF LEFT JOIN keyed USING (s, a)",
    "SELECT a FROM spread ASOF FULL JOIN keyed USING (a)",
    "SELECT l.a, r.a FROM spread l ASOF JOIN keyed r ON r.a + 1 <= l.a * 2 AND r.s <> 'y' AND l.b < 5",
    "SELECT l.a, r.a FROM spread l ASOF JOIN keyed r ON l.a >= r.a WHERE r.a <> 2",
    "SELECT l.a, r.a FROM loose l ASOF LEFT JOIN keyed r ON l.a >= r.a AND l.s IS NOT DISTINCT FROM r.s",
    "SELECT l.a, r.a FROM spread l ASOF LEFT JOIN keyed r ON l.a >= r.a AND l.b + r.b <> 3",
    "SELECT l.a, r.a FROM spread l ASOF JOIN keyed r ON l.a < r.a AND l.s <> r.s",
    "SELECT l.a FROM spread l ASOF ANTI JOIN keyed r ON l.a > r.a AND l.s = r.s",
    "SELECT l.a, r.a FROM spread l ASOF JOIN copied r ON l.a >= r.a",
]


def recursive(first, step, rest="SELECT * FROM r", union="UNION"):
    return f"WITH RECURSIVE r (n, m) AS ({first} {union} {step}) {rest}"


STEPS = [
    "SELECT n + 1, m FROM r WHERE n < 4",
    "SELECT k.a, k.b FROM r JOIN keyed k ON k.a = r.n + 1",
    "SELECT n + 1, l.b FROM r LEFT JOIN loose l ON l.a = n WHERE n < 3",
    "SELECT k.a, m FROM keyed k LEFT JOIN r ON k.a = n + 1 WHERE m IS NOT NULL",
    "SELECT c.a, n FROM r, copied c WHERE c.a > n",
    "SELECT x.n + y.n, 0 FROM r x, r y WHERE x.n = y.n AND x.n BETWEEN 1 AND 2",
    "SELECT MAX(n) + 1, COUNT(DISTINCT m) FROM r HAVING MAX(n) < 7",
    "SELECT n + 1, RANK() OVER (ORDER BY m) FROM r WHERE n < 3",
    "(SELECT n + 1, m FROM r WHERE n < 5 ORDER BY 1, 2 LIMIT 2)",
    "SELECT a, b FROM keyed WHERE a - 1 IN (SELECT n FROM r)",
    "SELECT n + 1, m FROM r WHERE n < 4 AND n + 3 NOT IN (SELECT b FROM spread WHERE b > 4)",
    "SELECT n + 1, m FROM r WHERE n < 4 AND n + 2 NOT IN (SELECT m FROM r WHERE m > 2)",
    "SELECT n + 1, (SELECT SUM(a) FROM loose WHERE a <= n) FROM r WHERE n < 4",
    "SELECT n + 1, CASE WHEN m IN (SELECT n FROM r) THEN 1 END FROM r WHERE n < 4",
    "(SELECT n + 1, m FROM r WHERE n < 3 UNION ALL SELECT n + 2, 0 FROM r WHERE n < 3)",
    "(WITH u AS (SELECT n + 1 AS n, m FROM r WHERE n < 3) SELECT x.n, y.m FROM u x JOIN u y USING (n, m))",
    "(WITH RECURSIVE q (i) AS (SELECT n FROM r UNION SELECT i + 2 FROM q, keyed WHERE a = i) SELECT i + 1, 0 FROM q WHERE i < 5)",
    "SELECT n + 1.5, m * 2 FROM r WHERE n < 4",
    "SELECT n, m FROM r WHERE FALSE",
]
COUNTING = "SELECT a, b FROM keyed", "SELECT n + 1, m + n FROM r WHERE n < 4"
RECURSION = [
    recursive("SELECT a, b FROM loose", step, union=union) for step in STEPS for union in ("UNION", "UNION ALL")
] + [
    recursive(*COUNTING, "SELECT m FROM r WHERE n = 3"),
    recursive(*COUNTING, "SELECT COUNT(*) FROM r", "UNION ALL"),
    recursive(*COUNTING, "SELECT x.n, y.m, s FROM r x JOIN r y ON x.m = y.n JOIN spread ON a = x.n WHERE a > 1"),
    recursive("SELECT 1, 1 UNION ALL SELECT 1, 1", "SELECT (n + 1) % 3, m FROM r"),
    recursive("SELECT a, b FROM vacant", "SELECT COALESCE(MAX(n), 7), 1 FROM r"),
    recursive("SELECT 1, NULL", "SELECT n + 1, n FROM r WHERE n < 3"),
    recursive("SELECT CAST(2000000000 AS BIGINT), 0", "SELECT n * 2, m + 1 FROM r WHERE m < 2"),
    recursive("SELECT id, code FROM edges WHERE id < 3", "SELECT n + 1, m || 'xy' FROM r WHERE n < 4"),
    recursive("SELECT 0, [0]", "SELECT a, list_append(m, a) FROM r JOIN keyed ON b = n + 1 AND NOT a IN m"),
    "WITH RECURSIVE keyed AS (SELECT a FROM keyed UNION ALL SELECT a + 1 FROM keyed WHERE a < 2) SELECT * FROM keyed",
    "WITH RECURSIVE r AS (WITH d AS (SELECT MAX(b) k FROM spread) SELECT 1 n FROM d UNION SELECT n + k FROM r, d WHERE n < 9) FROM r",
    f"SELECT a, ({recursive('SELECT a, 0', 'SELECT n + 1, m + n FROM r WHERE n < b', 'SELECT SUM(m) FROM r')}) FROM loose",
    f"SELECT l.a, n FROM loose l, ({recursive('SELECT 0, 0', 'SELECT k.b, 1 FROM r, keyed k WHERE k.a = n AND k.a <> l.a')})",
]
WAYS = {"broadcast": ["--set", "numWorkers=1"], "hash": ["--set", "maxBroadcastRows=0"], "large": LARGE}


@pytest.mark.parametrize("flags", WAYS.values(), ids=WAYS)
@pytest.mark.parametrize(
    "queries", [SERIES, IMPLICIT_LATERAL, ASOF, RECURSION], ids=["series", "lateral", "asof", "recursion"]
)
def test_same_rows_as_written(database, queries, flags):
    schema = jsonschema.Draft202012Validator(json.loads((ROOT / "docs" / "plan.schema.json").read_text()))
    for sql, rewrite, plan in zip(queries, rewrites(queries, *flags), plans(queries, *flags), strict=True):
        assert "error" not in plan, (sql, plan)
        expected = database.as_written(sql)
        assert same_rows(expected, database.as_rewritten(rewrite)), sql
        assert same_rows(expected, database.in_stages(plan)), sql
        if flags is LARGE:
            schema.validate(plan)


# The match is spelled out, since DuckDB 1.5.1 never finishes some right ASOF joins. Rows that tie differ in no
# column that is selected.
@pytest.mark.parametrize("kind", ["INNER", "LEFT", "RIGHT", "FULL"])
def test_asof_finds_the_nearest_row(database, kind):
    for others, test in itertools.product(["TRUE", "l.s = r.s", "r.s <> 'y' AND l.a > 1"], ["<", "<=", ">", ">="]):
        condition = f"{others} AND l.b {test} r.b"
        nearest = (
            f"SELECT rowid FROM loose r WHERE {condition} ORDER BY b {'DESC' if '>' in test else 'ASC'}, 1 LIMIT 1"
        )
        expected = database.as_written(
            f"SELECT l.a, l.b, r.b FROM (SELECT *, ({nearest}) AS m FROM spread l) l {kind} JOIN loose r ON r.rowid = m"
        )
        sql = f"SELECT l.a, l.b, r.b FROM spread l ASOF {kind} JOIN loose r ON {condition}"
        assert same_rows(expected, database.in_stages(plans([sql])[0])), sql


@pytest.mark.parametrize(
    ("sql", "meaning"),
    [
        ("ASOF JOIN keyed r MATCH_CONDITION (l.a > r.a) ON l.s = r.s", "ASOF JOIN keyed r ON l.s = r.s AND l.a > r.a"),
        ("LEFT ASOF JOIN keyed r MATCH_CONDITION (r.a >= l.a)", "ASOF LEFT JOIN keyed r ON l.a <= r.a"),
        ("ASOF JOIN keyed r MATCH_CONDITION (l.a >= r.a) USING (s)", "ASOF JOIN keyed r USING (s, a)"),
        (
            "ASOF JOIN keyed r MATCH_CONDITION (l.a >= r.a) ON l.b > r.b",
            ", LATERAL (SELECT a FROM keyed WHERE l.a >= a AND l.b > b ORDER BY a DESC LIMIT 1) r",
        ),
    ],
)
def test_match_condition(database, sql, meaning):
    start = "SELECT l.a, r.a FROM spread l "
    assert same_rows(database.as_written(start + meaning), database.in_stages(plans([start + sql])[0]))


def test_asof_in_a_correlated_subquery(database):
    condition = "l.a + k.a >= r.a AND r.b <> k.b"
    meaning = f"SELECT k.a, (SELECT SUM((SELECT MAX(r.a) FROM keyed r WHERE {condition})) FROM spread l) FROM keyed k"
    sql = f"SELECT k.a, (SELECT SUM(r.a) FROM spread l ASOF JOIN keyed r ON {condition}) FROM keyed k"
    assert same_rows(database.as_written(meaning), database.in_stages(plans([sql])[0]))


def test_the_keyword_alone_changes_no_plan():
    rest = "t AS (SELECT a FROM keyed UNION SELECT 1.5), u AS (SELECT 1 UNION (WITH u AS (FROM t) FROM u)) FROM t, u"
    with_keyword, without = plans([f"WITH RECURSIVE {rest}", f"WITH {rest}"])
    assert "stages" in without
    assert with_keyword == without


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT * FROM read_csv(no_such_name)", "the table function read_csv"),
        ("SELECT * FROM range(1, 5, 0)", "cannot be zero"),
        ("SELECT * FROM loose l ASOF JOIN keyed r ON l.a = r.a", "needs one of <"),
        ("SELECT * FROM loose l ASOF JOIN keyed r ON l.a > r.a AND l.b > r.b", "two inequalities"),
        ("SELECT * FROM loose l ASOF FULL JOIN keyed r ON l.a > r.a AND l.b <> r.b", "RIGHT or FULL ASOF"),
        ("SELECT * FROM loose l ASOF JOIN keyed r ON l.a > r.a + random()", "volatile"),
        ("SELECT * FROM loose l ASOF JOIN keyed r ON l.a > (SELECT r.a)", "a subquery"),
        (recursive("SELECT * FROM r", "SELECT 1, 2"), "outside the last branch"),
        (recursive("SELECT 1, 2", "SELECT * FROM r", union="EXCEPT"), "outside the last branch"),
        (recursive("SELECT 1, 2", "SELECT * FROM r LIMIT 3"), "LIMIT or OFFSET on a recursive WITH"),
        (recursive("SELECT 1, 2", "SELECT n FROM r"), "has 1 columns"),
        (recursive("SELECT 1, 2", "SELECT n, 'x' FROM r"), "m is INTEGER in the first rows"),
        (recursive("SELECT 1, 2", "(WITH u AS (FROM r ORDER BY n LIMIT 1) SELECT x.* FROM u x, u y)"), "needed twice"),
        (f"SELECT * FROM loose, ({recursive('SELECT a, b', 'SELECT MAX(n), 1 FROM r')})", "an outer query's column"),
    ],
)
def test_refusals(sql, message):
    assert message in plans([sql])[0]["error"]["message"]


def test_cached_plans_tell_parameter_names_and_series_apart():
    queries = [f"SELECT a FROM keyed WHERE a = ${x} AND s = ${y} AND b > ${x}" for x, y in ["xy", "yx", "xz", "xy"]]
    queries += [f"SELECT a FROM keyed JOIN range(1, {rest}) ON a = range" for rest in ["9, 1", "9, 0", "900000000, 1"]]
    cached = answer_lines(["plan", "--sql", "duckdb", "--set", "query.plan.cache.enabled=true"], queries)
    assert cached == answer_lines(["plan", "--sql", "duckdb"], queries)
    assert json.loads(cached[1])["parameterNames"] == ["y", "x"]


@pytest.fixture
def nested_catalog(tmp_path):
    (tmp_path / "t.sql").write_text(
        "CREATE TABLE t (id INTEGER, s STRUCT(a INTEGER, b STRUCT(x INTEGER, y INTEGER)), name VARCHAR COLLATE NOCASE);"
    )
    (tmp_path / "t.json").write_text('{"tables": {"t": {"scan": {"fields": true}}}}')
    return ["--catalog", tmp_path / "t.sql", "--catalog", tmp_path / "t.json"]


def first_scan(plan):
    node = plan["stages"][0]["root"]
    while node["op"] != "Scan":
        node = node["inputs"][0]
    return node


@pytest.mark.parametrize(
    ("sql", "paths"),
    [
        ("SELECT id, (s).b.y FROM t WHERE (s).a > 1 ORDER BY (s).a", ["s.a", "s.b.y"]),
        ("SELECT (s).b.y, (s).b FROM t", ["s.b"]),
        ("SELECT (s).a, s FROM t", []),
        ("SELECT (s).a FROM t WHERE s IS NULL", []),
        ("SELECT SUM((s).a) FROM t GROUP BY s", []),
        ("SELECT (s).a FROM (SELECT s FROM t WHERE (s).b.x = 1 UNION ALL SELECT s FROM t)", []),
        ("WITH u AS (SELECT s FROM t WHERE (s).b.x = 1 LIMIT 5) SELECT (p.s).a, (q.s).b FROM u p, u q", []),
    ],
)
def test_a_scan_is_told_which_fields_are_read(nested_catalog, sql, paths):
    scan = first_scan(answers(["plan"], [sql], nested_catalog)[0])
    named = [[scan["columns"][field["column"]]["name"], *field["path"]] for field in scan.get("fields", [])]
    assert [".".join(path) for path in named] == paths
    assert "fields" not in first_scan(answers(["plan"], [sql], nested_catalog[:2])[0])


def test_text_with_a_collation_is_marked_and_gets_no_sketch(nested_catalog):
    queries = ["SELECT COUNT(DISTINCT name) FROM t", "SELECT APPROX_COUNT_DISTINCT(name) FROM t"]
    exact, sketched = answers(["plan", "--set", "use.approximate.function=true"], queries, nested_catalog)
    assert first_scan(exact)["columns"][0]["collation"].lower() == "nocase"
    assert not exact["approximateFunctionApplied"]
    assert "text with a collation" in sketched["error"]["message"]
