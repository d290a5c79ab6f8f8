"""tufa's plans on DataFusion and Acero, and DataFusion's plans in tufa. .ci/substrait runs these."""

import re

import pytest
import yaml
from consumers import ROOT
from suites import random_queries, row_suite

TEXT = re.sub(r"--.*", "", (ROOT / "tests/rows/queries.sql").read_text())
QUERIES = [sql.strip() for sql in TEXT.split(";") if sql.strip()]

# Each gives wrong rows, or fails, if it is written as it stands.
FOR_BOTH = [
    "SELECT id FROM trips WHERE CAST(fare * 0.0001 AS DOUBLE) = CAST(CAST(fare AS VARCHAR) || 'e-4' AS DOUBLE)",
    "SELECT id, NULLIF(g, tiny), GREATEST(g, 2), CASE WHEN flag THEN txt END, CASE WHEN g > 1 THEN flag ELSE TRUE END FROM edges",
    "SELECT g, COUNT(DISTINCT txt) FILTER (WHERE flag), SUM(price) FILTER (WHERE tiny > 0), COUNT(*) FILTER (WHERE flag) FROM edges GROUP BY g",
    "SELECT id, CAST(price * price AS VARCHAR), price / 3, whole / 2, whole % 7, id / (g - 1) FROM edges",
    "SELECT g, MIN(dbl), MAX(dbl), MIN(single), MAX(flag), COUNT(DISTINCT dbl), AVG(big) FROM edges GROUP BY g",
    "SELECT dbl, flag, COUNT(*) FROM (SELECT dbl, flag FROM edges UNION ALL SELECT dbl, flag FROM edges) GROUP BY 1, 2",
    "SELECT e.id, t.id FROM edges e JOIN twins t ON e.dbl = t.dbl",
    "SELECT id, dbl > 1, dbl <= single, dbl = 0 FROM edges",
    "SELECT x.s, y.s FROM loose x JOIN loose y ON x.a IS NOT DISTINCT FROM y.a AND x.b = y.b",
    "SELECT l.a, k.a FROM loose l LEFT JOIN keyed k ON l.a = k.a AND l.a = l.b",
    "SELECT * FROM keyed k WHERE NOT EXISTS (SELECT 1 FROM loose l WHERE l.a = k.a AND l.b <> k.b)",
    "SELECT a FROM keyed WHERE a NOT IN (SELECT b FROM loose)",
    "SELECT a, b FROM loose EXCEPT SELECT a, b FROM keyed",
    "SELECT * FROM (SELECT a, b FROM keyed ORDER BY a DESC LIMIT 3 OFFSET 1) WHERE a < 3",
    "SELECT n, COUNT(*) FROM (SELECT a, COUNT(*) AS n FROM loose GROUP BY a) GROUP BY n",
    "SELECT a, a, a + 1, a + 1 FROM keyed UNION ALL SELECT 1, 2, 3, COUNT(*) FROM loose",
    "SELECT id, txt LIKE 'a%', txt LIKE '%c', LOWER(txt || 'İΣ'), UPPER(txt || 'ß') FROM edges",
    "SELECT id, DATE_TRUNC('month', started), DATE_TRUNC('week', started), DATE_TRUNC('hour', started), day + 3, YEAR(day) FROM trips",
    "SELECT a, (SELECT s FROM keyed WHERE b = l.a AND a = 3) FROM loose l",
]
FOR_DATAFUSION = [
    "SELECT id, MIN(g) OVER w, MIN(dbl) OVER w FROM edges WINDOW w AS (ORDER BY g, id ROWS CURRENT ROW)",
    "SELECT a NOT IN (1, 2) OR a NOT IN (3, 4), a IN (1, 2) AND a IN (3, 4), POWER(a, 0), XOR(a, a) FROM loose",
    "SELECT a, b FROM loose INTERSECT ALL SELECT a, b FROM loose WHERE s <> 'x'",
    "SELECT single FROM edges EXCEPT ALL SELECT single FROM edges WHERE id > 5",
    "SELECT a, s, GROUPING(a, s), COUNT(*), SUM(b) FROM loose GROUP BY CUBE (a, s)",
    "SELECT a, COUNT(*), MAX(b) FROM vacant GROUP BY ROLLUP (a)",
    "SELECT id, CAST(price AS INTEGER), ROUND(price, 1), FLOOR(price), CAST(id / 2e0 AS INTEGER) FROM edges WHERE CAST(price AS DECIMAL(6,0)) <> 2",
    r"SELECT id, txt || '\' LIKE '%\', txt LIKE 'a!%' ESCAPE '!', txt ILIKE 'É', txt LIKE code FROM edges",
    "SELECT id FROM (SELECT * FROM readings ORDER BY id LIMIT 4) WHERE CAST(txt AS INTEGER) > 1",
    "SELECT id, COALESCE(CASE WHEN kind <> 'good' THEN 0 END, CAST(txt AS INTEGER)) FROM readings WHERE kind IS NOT NULL",
    "SELECT id, AVG(price) OVER w, BOOL_AND(flag) OVER w, RANK() OVER (ORDER BY dbl), LAG(txt, 2) OVER (ORDER BY id) FROM edges WINDOW w AS (ORDER BY id ROWS 1 PRECEDING)",
    "SELECT * FROM (VALUES (1, 'x'), (2, NULL), (CAST(RANDOM() < 2 AS INTEGER), 'y'))",
    "WITH t AS (SELECT a, SUM(b) AS n FROM loose GROUP BY a) SELECT * FROM t x, t y, t z WHERE x.a = y.n AND y.a <= z.a",
]
ORDERED = [
    "SELECT id, dbl FROM edges ORDER BY dbl DESC NULLS LAST, id",
    "SELECT a, b, s FROM loose ORDER BY a NULLS FIRST, b DESC NULLS LAST, s LIMIT 5 OFFSET 1",
    "SELECT price * 2 FROM edges ORDER BY id DESC LIMIT 4",
]


@pytest.fixture(scope="module")
def suite():
    return row_suite(optimizer=False)


@pytest.mark.parametrize(("way", "least"), [("datafusion", 0.7), ("stages", 0.7), ("acero", 0.4)])
def test_the_row_queries_are_right_or_refused_by_name(way, least):
    suite = row_suite()
    verdicts = {sql: suite.verdict(way, sql) for sql in QUERIES}
    others = {sql: verdict for sql, verdict in verdicts.items() if verdict[0] != "right"}
    assert {
        sql: verdict for sql, verdict in others.items() if not re.match("UNSUPPORTED: .* in .*Substrait", verdict[1])
    } == {}
    assert len(others) <= (1 - least) * len(QUERIES)


@pytest.mark.parametrize(
    ("way", "sql"),
    [(way, sql) for way in ("datafusion", "stages") for sql in FOR_BOTH + FOR_DATAFUSION + ORDERED]
    + [("acero", sql) for sql in FOR_BOTH + ORDERED],
)
def test_what_an_engine_lacks_or_gets_wrong_is_lowered(suite, way, sql):
    assert suite.verdict(way, sql, "ordered" if sql in ORDERED else "") == ("right", "")


@pytest.mark.parametrize("way", ["datafusion", "acero"])
@pytest.mark.parametrize(
    "sql",
    [
        "SELECT whole + 1 FROM edges",
        "SELECT big * 2 FROM edges",
        "SELECT CAST(whole AS SMALLINT) FROM edges",
        "SELECT SUM(big) FROM edges WHERE big > 0",
        "SELECT CAST(price AS DECIMAL(3,2)) FROM edges",
        "SELECT (SELECT a FROM loose) FROM keyed",
    ],
)
def test_an_error_stays_an_error(suite, way, sql):
    assert suite.verdict(way, sql, reference="SELECT 1")[0] == "failed"


@pytest.mark.parametrize(
    ("way", "sql", "name"),
    [
        ("datafusion", "SELECT UNNEST(stops) FROM trips", "UNNEST"),
        ("datafusion", "SELECT CAST(km AS VARCHAR) FROM trips", "a CAST of DOUBLE to VARCHAR"),
        ("datafusion", "SELECT TRY_CAST(s AS INTEGER) FROM loose", "TRY_CAST"),
        ("datafusion", "SELECT LAG(a, b) OVER (ORDER BY a) FROM keyed", "LAG with a later argument"),
        ("datafusion", "SELECT SUM(km) OVER (ORDER BY id ROWS 1 PRECEDING) FROM trips", "a frame whose start moves"),
        (
            "datafusion",
            "SELECT SUM(a) OVER (ORDER BY a ROWS BETWEEN 3 FOLLOWING AND 1 FOLLOWING) FROM keyed",
            "ends before",
        ),
        ("acero", "SELECT CAST(km AS DECIMAL(9,0)) FROM trips", "a CAST of DOUBLE"),
        ("acero", "SELECT RANK() OVER (ORDER BY a) FROM keyed", "a window function"),
        ("acero", "SELECT s LIKE '%x%' FROM keyed", "LIKE with any pattern but"),
        ("acero", "SELECT CASE WHEN id < 4 THEN CAST(txt AS INTEGER) END FROM readings", "an expression that can fail"),
    ],
)
def test_refusals_name_their_cause(suite, way, sql, name):
    word, message = suite.verdict(way, sql)
    assert (word, name in message) == ("refused", True), message


@pytest.mark.parametrize("way", ["datafusion", "acero"])
def test_random_queries_have_no_wrong_row(suite, way):
    verdicts = {seed: suite.verdict(way, *query) for seed, *query in random_queries(0, 400)}
    assert {seed: verdict for seed, verdict in verdicts.items() if verdict[0] == "wrong"} == {}
    assert sum(word == "right" for word, _ in verdicts.values()) > 60


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT s, COUNT(DISTINCT a), SUM(b), AVG(a) FROM loose WHERE s LIKE 'x%' OR a IN (1, 2, 3, 4) GROUP BY s",
        "SELECT a, s, SUM(b) FROM loose GROUP BY ROLLUP (a, s)",
        "SELECT a, CASE b WHEN 1 THEN 'one' ELSE s || '!' END FROM keyed k WHERE EXISTS (SELECT 1 FROM loose l WHERE l.b = k.a)",
        "SELECT id, EXTRACT(YEAR FROM day), SUM(fare) OVER (ORDER BY id ROWS 1 PRECEDING) FROM trips ORDER BY id LIMIT 3 OFFSET 1",
    ],
)
def test_plans_of_datafusion_come_in(suite, sql):
    assert suite.verdict("from_datafusion", sql) == ("right", "")


def test_the_extension_file_is_yaml_with_an_implementation_for_each_function():
    extension = yaml.safe_load((ROOT / "share/substrait/tufa.yaml").read_text())
    functions = [each for kind in ("scalar", "aggregate", "window") for each in extension[f"{kind}_functions"]]
    assert {(type(each["name"]), each["impls"][0]["return"]) for each in functions} == {(str, "any1?")}
