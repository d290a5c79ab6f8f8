"""The forms of a query that the binder lowers to other operators, and the names of aliases and fields."""

import re

import pytest
from harness import LARGE, answer_lines, plans, rewrites, same_rows

NESTED = "(SELECT id, {'km': km, 'from': {'city': city, 'stops': stops}} AS trip FROM trips) t"
DISTINCT_ON = [
    "SELECT DISTINCT ON (a) a, b, s FROM loose ORDER BY a, b DESC",
    "SELECT DISTINCT ON (g) id FROM edges ORDER BY txt NULLS FIRST, id",
    "SELECT DISTINCT ON (1) id % 3, txt FROM edges ORDER BY id DESC LIMIT 2",
    "SELECT DISTINCT ON (b) a AS b, b AS c FROM loose ORDER BY c",
    "SELECT DISTINCT ON (a, s) s, a FROM loose",
    "SELECT DISTINCT ON (TRUE) id FROM edges ORDER BY id DESC",
    "SELECT DISTINCT ON (COUNT(*)) g, SUM(id) FROM edges GROUP BY g ORDER BY g",
    "SELECT DISTINCT ON (dbl) id FROM twins ORDER BY id",
    "SELECT DISTINCT ON ((SELECT MAX(b) FROM loose WHERE a = k.a)) a FROM keyed k ORDER BY a",
    "SELECT DISTINCT ON (b) * REPLACE (a + 1 AS a) FROM keyed ORDER BY a",
    "SELECT DISTINCT ON (b) * EXCLUDE (s) RENAME (a AS c) FROM keyed ORDER BY c",
    "SELECT DISTINCT ON (b) [], b FROM keyed",
    "SELECT DISTINCT ON (b) s || '!', b * 2 FROM keyed ORDER BY a",
    "SELECT DISTINCT ON (b) -a AS minus_a, s, name FROM keyed JOIN kinds ON id = b ORDER BY 1",
    "SELECT DISTINCT ON (a) a, b, s FROM keyed ORDER BY NULLIF(b, 1)",
    "SELECT DISTINCT ON (g) id, RANK() OVER (ORDER BY id) AS r FROM edges QUALIFY r > 1 ORDER BY r",
    "SELECT * FROM (SELECT DISTINCT ON (g) g, id FROM edges ORDER BY id) WHERE id > 1 AND g < 3",
    "SELECT a, (SELECT DISTINCT ON (l.a) l.s FROM loose l WHERE l.a = k.a ORDER BY l.b DESC) FROM keyed k",
]
BY_NAME = [
    "SELECT a, b FROM loose UNION ALL BY NAME SELECT s, b, 7 AS c FROM spread",
    "SELECT a, s FROM loose UNION BY NAME SELECT S, A FROM copied UNION BY NAME SELECT b FROM keyed",
    "SELECT a, a AS b FROM loose UNION ALL BY NAME SELECT b FROM copied UNION ALL SELECT 8, 9",
    "SELECT a + 1 FROM keyed UNION ALL BY NAME SELECT s FROM keyed",
]
STARS = [
    "SELECT * EXCLUDE (b) FROM loose",
    "SELECT * EXCLUDE (l.a, s) FROM loose l JOIN keyed k ON l.a = k.a",
    "SELECT * EXCLUDE a FROM loose JOIN keyed USING (a)",
    "SELECT k.* REPLACE (a * 10 AS a, a + b AS b) FROM keyed k ORDER BY a DESC LIMIT 2",
    "SELECT y FROM (SELECT * EXCLUDE (a) RENAME (b AS y) FROM keyed)",
    "SELECT * REPLACE (SUM(b) AS b) FROM loose GROUP BY ALL",
    "FROM keyed SELECT s WHERE a > 1",
    "FROM keyed WHERE a IN (FROM loose SELECT b)",
    "SELECT a, s, FROM keyed",
]
ALIASES = [
    "SELECT a + 1 AS x, x * 2 AS y, y - x FROM loose",
    "SELECT a + 1 AS a, a * 2 FROM loose",
    "SELECT a + 1 AS x, SUM(x) OVER (PARTITION BY x), ROW_NUMBER() OVER (ORDER BY x) AS n, n + 1 FROM keyed",
    "SELECT s, SUM(a) AS total, total * 2 AS twice FROM loose GROUP BY s HAVING twice > 2",
    "SELECT SUM(a) AS total, total * 2, b + 1 AS x, x + 1 FROM loose GROUP BY ALL",
    "SELECT a + 1 AS x, x * 2 AS y FROM loose WHERE y > 4",
    "SELECT a + 1 AS x, (SELECT MAX(s) FROM spread WHERE b = x) FROM keyed",
    "SELECT k.a, t.y FROM keyed k, (SELECT id + 1 AS b, b * 2 AS y FROM trips WHERE b > 5) t",
    "SELECT t.y FROM keyed, copied, (SELECT id AS b, b * 2 AS y FROM trips) t",
    "SELECT id + 1 AS x FROM trips WHERE list_transform([7], id -> x) = [3]",
]
FIELDS = [
    f"SELECT trip.km, t.trip.from.city, trip.from.stops[1] FROM {NESTED} WHERE trip.from.city <> 'Lima'",
    f"SELECT trip.* FROM {NESTED}",
    f"SELECT trip.* EXCLUDE (km), id FROM {NESTED}",
    f"SELECT trip.from.city, COUNT(*) FROM {NESTED} GROUP BY trip.from.city",
    f"SELECT city FROM (SELECT trip.from.city FROM {NESTED})",
    f"SELECT id, (SELECT COUNT(*) FROM trips WHERE km < trip.km) FROM {NESTED}",
    f"SELECT UNNEST(trip.from), id FROM {NESTED} ORDER BY 3 LIMIT 3",
    "SELECT s.a, s.c FROM (SELECT {'a': 1, 'c': 2} AS s, a FROM keyed) s",
    "SELECT a, (SELECT MAX(k.a) FROM (SELECT {'a': id} AS k FROM trips)) FROM keyed k",
    "SELECT m.k, j.k FROM (SELECT MAP {'k': a} AS m, '{\"k\": 1}'::JSON AS j FROM keyed)",
    "SELECT a, {'x': a} IN (SELECT {'x': b} FROM keyed) FROM keyed",
    "SELECT * FROM (VALUES (ROW(1, 2)), ((3, 4)))",
]
UNNESTS = [
    "SELECT id, UNNEST(stops) FROM trips",
    "SELECT UNNEST(stops) + 1 AS x, x * UNNEST([10, 20]), UNNEST(NULL) FROM trips",
    "SELECT city, UNNEST(ARRAY_AGG(id)), COUNT(*) FROM trips GROUP BY city",
    "SELECT UNNEST(stops), SUM(id) OVER () FROM trips QUALIFY ROW_NUMBER() OVER (ORDER BY id) <> 4",
    "SELECT DISTINCT UNNEST(stops) FROM trips ORDER BY UNNEST(stops) LIMIT 3",
    "SELECT UNNEST((SELECT ARRAY_AGG(a) FROM keyed WHERE b = id)) + (SELECT MAX(a) FROM loose) FROM trips",
    "SELECT id FROM trips WHERE 2 IN (SELECT UNNEST(stops))",
    "SELECT UNNEST(marks), CAST(txt AS INTEGER) FROM readings",
    "SELECT CASE WHEN id > 2 THEN UNNEST((SELECT range(CAST(txt AS INT)) FROM (FROM readings ORDER BY id LIMIT 4) r WHERE r.id = k.id)) END FROM kinds k",
    "SELECT COUNT(DISTINCT r) FROM (SELECT RANDOM() AS r, UNNEST(stops) FROM trips)",
    "SELECT ARRAY(SELECT a FROM loose ORDER BY a DESC), ARRAY(SELECT s FROM vacant)",
    "SELECT a, ARRAY(SELECT s FROM loose l WHERE l.a = k.a ORDER BY b DESC LIMIT 2) FROM keyed k",
]
PIVOTS = [
    "FROM loose PIVOT (SUM(b) FOR s IN ('x', 'y', 'none'))",
    "SELECT one, a FROM loose PIVOT (COUNT(*) FOR b IN (1 AS one, NULL) GROUP BY a)",
    "SELECT x_n, y_top FROM spread PIVOT (COUNT(b) AS n, MAX(a) + 1 AS top FOR s IN ('x', 'y'))",
    "SELECT \"1_x\", \"2_y\" FROM keyed PIVOT (SUM(a) FOR b IN (1, 2) s IN ('x', 'y'))",
    "FROM loose PIVOT (COUNT(*) FOR (a, s) IN ((1, 'x'), (NULL, 'z') AS other)) AS p (k, first, second)",
    "FROM vacant PIVOT (COUNT(a + b) FOR s IN ('x'))",
    "FROM (SELECT b FROM keyed) CROSS JOIN (SELECT a, s FROM loose) PIVOT (COUNT(a) FOR s IN ('x', 'y'))",
    "FROM (SELECT b FROM keyed), (SELECT a, s FROM loose) PIVOT (COUNT(a) FOR s IN ('x', 'y'))",
    "FROM (SELECT a, s FROM keyed) NATURAL JOIN (SELECT a, b FROM loose) PIVOT (SUM(a) FOR b IN (1, 2))",
    "FROM (SELECT a, b AS c FROM keyed) LEFT JOIN loose ON c = b PIVOT (SUM(c) FOR s IN ('x') GROUP BY b) p",
    "SELECT k.a, x FROM keyed k LEFT JOIN loose PIVOT (SUM(b) FOR s IN ('x')) p ON p.a = k.a",
    "SELECT name, v FROM keyed JOIN kinds ON a = id UNPIVOT (v FOR n IN (a, b))",
    "SELECT \"2024-02-29\" FROM trips PIVOT (SUM(fare) FOR day IN (DATE '2024-02-29') GROUP BY city)",
    "FROM loose UNPIVOT (amount FOR name IN (A, b))",
    "FROM copied UNPIVOT INCLUDE NULLS (amount FOR name IN (a AS 'first', b AS second)) WHERE name = 'second'",
    "FROM edges UNPIVOT ((n, t) FOR name IN ((tiny, txt), (small, code) AS other)) SELECT id, name, n, t",
    "FROM loose UNPIVOT (v FOR name IN (CAST(a AS VARCHAR), s)) PIVOT (MAX(v) FOR name IN ('a', 's'))",
    "SELECT a, (SELECT SUM(v) FROM (SELECT k.a AS x, k.b AS y) UNPIVOT (v FOR name IN (x, y))) FROM keyed k",
]
SYNTAX = [
    r"SELECT E'a\tb\'\x41', $$it's$$, $tag$a $$ b$tag$",
    "SELECT id, stops[2:], stops[:-:2], stops[-1:-:-1], [id, -id][1:-1] FROM trips",
    "SELECT list_transform(stops, x -> x + 1), list_filter(stops, lambda x, i: i > 1) FROM trips",
    "SELECT a & 1, a | 4, a << 2, a >> 1, ~a + 1, 2 ^ a * 3, -a ^ 2, s ~ 'x|y', s NOT SIMILAR TO '[xz]' FROM keyed",
    "SELECT main.upper(s), s ~~ 'x%', s !~~* 'Y' FROM keyed",
]
SORTED = [
    "SELECT s, a FROM loose ORDER BY ALL",
    "SELECT s, a FROM loose ORDER BY ALL NULLS FIRST",
    "SELECT s, COUNT(*), MAX(a) FROM loose GROUP BY ALL ORDER BY ALL DESC NULLS LAST",
    "SELECT b FROM keyed UNION ALL BY NAME SELECT a FROM copied ORDER BY ALL",
    "SELECT DISTINCT ON (g) g, id FROM edges ORDER BY id DESC",
    "SELECT DISTINCT ON (g) g, id FROM (SELECT * FROM edges ORDER BY id DESC LIMIT 9) ORDER BY g, id",
]
BEYOND_DUCKDB = [
    ("SELECT b FROM keyed ORDER BY b FETCH FIRST ROW WITH TIES", [(1,), (1,)]),
    ("SELECT a FROM spread ORDER BY a DESC FETCH FIRST 4 ROWS WITH TIES", [(None,), (None,), (3,), (2,), (2,)]),
    ("SELECT a FROM loose ORDER BY a OFFSET 1 ROW FETCH NEXT 1 ROW WITH TIES", [(1,), (1,)]),
    ("SELECT a FROM loose ORDER BY a OFFSET 1 ROW FETCH NEXT 0 ROWS WITH TIES", []),
    ("SELECT a FROM copied UNION ALL SELECT 2 ORDER BY 1 FETCH FIRST 2 ROWS WITH TIES", [(1,), (2,), (2,), (2,)]),
    (
        "SELECT k.a, t.b FROM keyed k, LATERAL (SELECT b FROM loose WHERE a = k.a ORDER BY b FETCH FIRST ROW WITH TIES) t",
        [(1, 1), (1, 1), (2, None)],
    ),
    ("SELECT a FROM keyed MINUS SELECT a FROM loose", [(0,), (3,), (5,)]),
    ("SELECT b FROM keyed GROUP BY ALL MINUS (FROM loose SELECT b)", [(4,)]),
    (
        "SELECT * FROM (SELECT 1) pivot (a), (SELECT 2, 3) unpivot (b, c), (SELECT 4) match_condition (d)",
        [(1, 2, 3, 4)],
    ),
    (
        "WITH try_cast (exclude) AS (SELECT 2) SELECT 3 * exclude x FROM try_cast collate SEMI JOIN keyed ON TRUE",
        [(6,)],
    ),
    ("SELECT a FROM keyed, (SELECT 2 AS symmetric) WHERE a BETWEEN symmetric * 2 AND 9", [(5,)]),
    ("SELECT (SELECT MAX(x) FROM kinds k, (SELECT k.b AS x)) FROM keyed k WHERE a = 3", [(4,)]),
    ("SELECT * FROM pg_catalog.unnest([7])", [(7,)]),
    ("SELECT * EXCEPT (a, s) FROM keyed WHERE a = 3", [(4,)]),
    (
        f"SELECT t.trip.from.*, (trip).*, (trip.from).stops FROM {NESTED} WHERE id = 5",
        [(None, (5,), None, (None, (5,)), (5,))],
    ),
    ("SELECT ([{'x': a, 'y': s}][1]).*, b FROM keyed WHERE a = 3", [(3, "y", 4)]),
    ("SELECT a + 1 AS x, x * 2 AS y, COUNT(*) FROM loose WHERE a = 1 GROUP BY x, y", [(2, 4, 3)]),
    ("SELECT a minus, b pivot, s asof FROM keyed lambda WHERE a = 3", [(3, 4, "y")]),
    ("SELECT DISTINCT d FROM (SELECT RANDOM() AS r, r - r AS d FROM keyed)", [(0,)]),
    ("SELECT DISTINCT (SELECT y FROM (SELECT 7 AS b, b AS y)) FROM keyed WHERE a = 3", [(4,)]),
    ("SELECT x FROM keyed PIVOT (SUM(a) FILTER (WHERE a > 2) FOR s IN ('y' AS x) GROUP BY b) WHERE x > 0", [(3,)]),
    ("SELECT (SELECT COUNT(*) FROM loose, spread WHERE loose.b = b.a) FROM keyed b WHERE a < 2", [(6,), (12,)]),
    ("SELECT pg_catalog.upper(s) FROM keyed WHERE a = 3", [("Y",)]),
]
REFUSED = [
    ("SELECT a FROM loose FETCH FIRST 2 ROWS WITH TIES", "needs an ORDER BY"),
    ("SELECT a, a FROM loose UNION BY NAME SELECT 1 AS a", "two columns named a"),
    ("SELECT a + 1 FROM loose UNION BY NAME SELECT a + 1 FROM keyed", "unnamed columns"),
    ("SELECT a FROM loose EXCEPT BY NAME SELECT a FROM keyed", "BY NAME"),
    ("SELECT * EXCLUDE (c) FROM loose", "no column c to EXCLUDE"),
    ("SELECT * RENAME (c AS d) FROM loose", "no column c to RENAME"),
    ("SELECT * EXCLUDE (a) REPLACE (1 AS a) FROM loose", "name a twice"),
    ("SELECT * REPLACE (1 AS a) FROM loose, keyed", "two columns named a"),
    ("SELECT * EXCLUDE (a, b, s) FROM loose", "leaves no column"),
    ("SELECT y + 1 AS x, a AS y FROM loose", "unknown column y"),
    ("SELECT a + 1 AS x, (SELECT SUM(x)) FROM loose", "alias of an outer select list"),
    ("SELECT RANDOM() AS r FROM loose WHERE r < 0.5", "volatile"),
    ("SELECT SUM(a) AS x FROM loose WHERE x > 1", "cannot stand in WHERE"),
    ("SELECT a.x FROM loose", "INTEGER has no fields"),
    ("SELECT a.* FROM loose", "takes a table or a row"),
    (f"SELECT trip.kn FROM {NESTED}", "has no field kn"),
    (f"SELECT COUNT((trip).*) FROM {NESTED}", "stands only in a select list"),
    (f"SELECT UNNEST(trip), id FROM {NESTED} GROUP BY trip, 2", "before an item that GROUP BY names"),
    ("SELECT id FROM trips WHERE UNNEST(stops) = 1", "UNNEST cannot stand in WHERE"),
    ("SELECT SUM(UNNEST(stops)) FROM trips", "UNNEST cannot stand in the argument"),
    ("SELECT UNNEST(UNNEST([stops])) FROM trips", "another UNNEST"),
    ("SELECT UNNEST(stops) AS x FROM trips QUALIFY x > RANK() OVER ()", "QUALIFY"),
    ("SELECT UNNEST(stops), COUNT(*) FROM trips", "neither grouped nor aggregated"),
    ("SELECT UNNEST(id) FROM trips", "takes an array"),
    ("SELECT ARRAY(SELECT a, b FROM loose)", "where ARRAY takes one"),
    ("FROM loose PIVOT (SUM(b) + a FOR s IN ('x'))", "takes an aggregate"),
    ("FROM loose PIVOT (SUM(b) FOR s IN (x))", "not a constant"),
    ("FROM loose PIVOT (SUM(b) FOR (a, s) IN (1, 2))", "as many values"),
    ("FROM loose UNPIVOT (v FOR n IN (a, s))", "no common type"),
    ("FROM loose UNPIVOT (v FOR n IN (a + b))", "an expression of one"),
    ("FROM loose UNPIVOT ((v, w) FOR n IN (a, b))", "where UNPIVOT makes 2"),
    ("SELECT :low, ? FROM loose", "mixes"),
    ("SELECT other.upper(s) FROM loose", "unknown function other.upper"),
    ("SELECT 1 FROM loose GROUP BY other.rollup(a)", "unknown function other.rollup"),
    ("VALUES other.row(1, 2)", "unknown function other.row"),
    ("FROM other.range(3)", "the table function other.range"),
    ("FROM loose PIVOT (SUM(b) FOR s IN (SELECT s FROM keyed))", "without listed values"),
    ("FROM loose PIVOT (SUM(b) + 1 FOR s)", "without listed values"),
    ("SELECT a FROM loose LIMIT 3 PERCENT", "a LIMIT in percent"),
    ("SELECT * LIKE 'a%' FROM loose", "* LIKE is not"),
    ("SELECT SUM(a) FILTER (a > 1) FROM loose", "FILTER without WHERE"),
    ("SELECT x: a FROM loose", "name: value"),
    ("SELECT a FROM loose ORDER BY a LIMIT 2 WITH TIES", "WITH TIES without FETCH"),
    ("WITH RECURSIVE r (n) USING KEY (n) AS (SELECT 1) FROM r", "USING KEY"),
    ("WITH RECURSIVE r (n) AS (SELECT 1) CYCLE n SET seen USING path SELECT n FROM r", "CYCLE in a recursive WITH"),
    ("WITH RECURSIVE r (n) AS (SELECT 1) SEARCH DEPTH FIRST BY n SET place SELECT n FROM r", "SEARCH in a recursive"),
]


def check(database, sql, expected, ordered=False):
    for flags in [[], LARGE]:
        [rewrite], [plan] = rewrites([sql], *flags), plans([sql], *flags)
        assert "error" not in rewrite, rewrite
        assert same_rows(expected, database.as_rewritten(rewrite), ordered), rewrite["sql"]
        assert same_rows(expected, database.in_stages(plan), ordered)


@pytest.mark.parametrize(
    "sql", [*DISTINCT_ON, *BY_NAME, *STARS, *ALIASES, *FIELDS, *UNNESTS, *PIVOTS, *SYNTAX, *SORTED]
)
def test_rows_are_those_of_duckdb(database, sql):
    expected = database.as_written(sql)
    assert expected
    check(database, sql, expected, ordered=sql in SORTED)


@pytest.mark.parametrize(("sql", "expected"), BEYOND_DUCKDB)
def test_forms_that_duckdb_lacks_or_reads_otherwise(database, sql, expected):
    check(database, sql, expected)


@pytest.mark.parametrize(("sql", "message"), REFUSED)
def test_refusals_name_their_cause(sql, message):
    [answer] = plans([sql])
    assert message in answer["error"]["message"]


@pytest.mark.parametrize(
    ("sql", "names"),
    [
        ("SELECT * EXCLUDE (a) REPLACE (1 AS B) RENAME (s AS t) FROM loose", "b t"),
        ("SELECT a AS Total, TOTAL FROM loose", "Total Total"),
        (f"SELECT UNNEST(trip), id + 1, trip.km FROM {NESTED}", "km from EXPR$2 km"),
        ("SELECT s, a FROM loose UNION BY NAME SELECT b, A FROM keyed", "s a b"),
        ("FROM loose PIVOT (SUM(b), MAX(b) AS m FOR a IN (-1, 2.50))", "s -1_sum -1_m 2.50_sum 2.50_m"),
        ("FROM loose UNPIVOT (v FOR n IN (a, b))", "s n v"),
    ],
)
def test_names_of_the_result(sql, names):
    [plan] = plans([sql])
    assert [column["name"] for column in plan["resultSchema"]] == names.split()


def test_a_table_that_is_taken_for_its_column_gets_a_hint():
    [answer] = plans(["SELECT n FROM generate_series(1, 3) n"])
    assert "AS n (name, ...)" in answer["error"]["hint"]


@pytest.mark.parametrize("sigil", ":$")
def test_named_parameters_are_numbered_as_they_first_appear(database, sigil):
    [answer] = rewrites(["SELECT a FROM keyed WHERE b > :low AND s = :text AND a > :LOW".replace(":", sigil)])
    assert database.plain.execute(answer["sql"], [1, "y"]).fetchall() == [(3,)]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT a FROM loose ORDER BY a FETCH FIRST :n ROWS WITH TIES",
        "SELECT [:a::INTEGER, 1], stops[(:a):id], {k: :a}, list_filter(stops, lambda x: :a > x) FROM trips",
        "SELECT day + INTERVAL :n DAY, day + INTERVAL -:n DAY FROM trips",
        "SELECT a FROM loose WHERE s LIKE :pattern ESCAPE :escape",
    ],
)
def test_a_colon_names_a_parameter_wherever_a_dollar_does(sql):
    with_colon, with_dollar = plans([sql, re.sub(r"(?<=[ (\[-]):(?=\w)", "$", sql)])
    assert "stages" in with_colon
    assert with_colon == with_dollar


def test_a_cached_plan_serves_only_the_literals_and_spellings_that_mean_the_same():
    queries = [
        *(
            f"FROM loose PIVOT (SUM(b) FOR s IN ({values}))"
            for values in ["'x'", "'y'", "'x', 'y'", "'x', NULL", "'z', NULL"]
        ),
        *(f"FROM loose PIVOT (SUM(b) FOR s IN ('{value}' AS {name}))" for value in "xy" for name in ["year", "YEAR"]),
        *(f"FROM loose UNPIVOT ({name} FOR {name}s IN (a AS '{name}', b {name}))" for name in ["row", "ROW", "Row"]),
        *(f"SELECT DISTINCT ON ({position}) a, b FROM loose" for position in "12"),
        *(f"SELECT a FROM loose ORDER BY a OFFSET 1 FETCH FIRST {count} ROWS WITH TIES" for count in "203"),
        *(f"SELECT * RENAME (a AS {name}) FROM loose" for name in ["year", "YEAR"]),
    ]
    words = ["plan", "--sql", "duckdb"]
    assert answer_lines([*words, "--set", "query.plan.cache.enabled=true"], queries) == answer_lines(words, queries)
