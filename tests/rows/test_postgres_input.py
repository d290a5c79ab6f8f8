"""Expressions under sql.dialect=postgres, as people write them and as pg_dump does.

postgres/values.json has what PostgreSQL 15 gives for each, over the table in that folder and with the time zone UTC:
SELECT jsonb_agg(x ORDER BY id) FROM (SELECT id, <expression> AS x FROM samples) AS s.
"""

import datetime
import json
from decimal import Decimal

import duckdb
import pytest
from harness import HERE, Database, answer_lines, answers, comparable, tufa

FOLDER = HERE / "postgres"
CATALOG = ["--catalog", str(FOLDER / "schema.sql"), "--set", "sql.dialect=postgres"]
RECORDED = json.loads((FOLDER / "values.json").read_text())
VALUES = {
    **{f"SELECT id, {item} FROM samples": values for item, values in RECORDED["scalars"].items()},
    **{f"SELECT 0, {item} FROM samples": values for item, values in RECORDED["aggregates"].items()},
}
REFUSED = {
    "n::text": "a NUMERIC without a size as text",
    "(n * price) || t": "a NUMERIC without a size as text",
    "span::text": "INTERVAL as PostgreSQL's text",
    "concat(nums, t)": "INTEGER ARRAY as PostgreSQL's text",
    "'NaN'::numeric": "this NUMERIC",
    "nums::numeric[]": "an array of NUMERIC without a size",
    "regexp_matches(t, 'a')": "this form of REGEXP_MATCHES",
    r"t ~ '(a)\1'": "a back reference",
    "t LIKE ANY (ARRAY['a%'])": "ANY or ALL of several patterns",
    "t NOT ILIKE ALL (SELECT v FROM samples)": "ANY or ALL of several patterns",
    "t ~ SOME (ARRAY['a'])": "ANY or ALL of several patterns",
    "t LIKE any": "unexpected any",
    "t SIMILAR TO v": "this pattern of SIMILAR TO",
    "format('%I', t)": "%I in FORMAT",
    "format('%s %s', t)": "more places than values",
    "nums = '{1,'": "this string is not an array",
    "date_part(d, ts)": "must be a literal",
    "j @> j": "@> of JSON",
    "j = '[1,  2]'::jsonb": "a comparison with an array or an object",
}


class Samples(Database):
    """Stores the table as PostgreSQL does: NUMERIC with all its digits, and CHAR(5) padded."""

    @staticmethod
    def _connect(settings=""):
        con = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        schema = (FOLDER / "schema.sql").read_text().replace("n numeric,", "n numeric(38, 20),")
        con.execute(schema + (FOLDER / "data.sql").read_text() + "UPDATE samples SET c = rpad(c, 5, ' ');" + settings)
        return con


@pytest.fixture(scope="module")
def samples():
    return Samples(convert=tuple)


@pytest.fixture(scope="module")
def outputs():
    rewritten = answers(["rewrite", "--dialect", "duckdb", "--format", "json"], VALUES, CATALOG)
    planned = answers(["plan", "--sql", "duckdb"], VALUES, CATALOG)
    return dict(zip(VALUES, zip(rewritten, planned, strict=True), strict=True))


def read_like(actual, recorded):
    """JSON holds times as text."""
    if not isinstance(recorded, str):
        return recorded
    if isinstance(actual, datetime.timedelta):
        return duckdb.execute("SELECT CAST(? AS INTERVAL)", [recorded]).fetchone()[0]
    return type(actual).fromisoformat(recorded) if isinstance(actual, (datetime.date, datetime.time)) else recorded


@pytest.mark.parametrize("sql", VALUES)
def test_values_are_those_of_postgres(samples, outputs, sql):
    rewrite, plan = outputs[sql]
    assert "error" not in rewrite, rewrite
    for rows in [samples.as_rewritten(rewrite), samples.in_stages(plan)]:
        values = [value for _, value in sorted(rows)]
        expected = [read_like(value, recorded) for value, recorded in zip(values, VALUES[sql], strict=True)]
        assert values == expected or comparable(values) == comparable(expected)


def test_a_numeric_keeps_digits_that_a_double_would_lose(samples):
    sql = "SELECT (n + 1234567) * (n + 7654321), n + 0.00000000000000000001 FROM samples WHERE id = 1"
    [rewrite] = answers(["rewrite", "--dialect", "duckdb", "--format", "json"], [sql], CATALOG)
    product = Decimal("1234567.123456") * Decimal("7654321.123456")
    assert samples.as_rewritten(rewrite) == [(product, Decimal("0.12345600000000000001"))]


def test_a_numeric_with_too_many_digits_fails_rather_than_rounds(samples):
    sql = "SELECT (f / 1e20)::numeric FROM samples"
    [rewrite] = answers(["rewrite", "--dialect", "duckdb", "--format", "json"], [sql], CATALOG)
    with pytest.raises(duckdb.Error, match="more than 20 digits"):
        samples.as_rewritten(rewrite)


@pytest.mark.parametrize("item", REFUSED)
def test_refusals_name_their_cause(item):
    [answer] = answers(["plan"], [f"SELECT {item} FROM samples"], CATALOG)
    assert REFUSED[item] in answer["error"]["message"]


def test_a_cached_plan_serves_only_the_literals_that_mean_the_same():
    templates = {
        "'{}'::numeric * price": ["1.5", "2.5", "0.000001", "x"],
        "i = ANY ('{}')": ["{1}", "{1,2}", "{3,NULL}"],
        "c IN ('{}', 'b')": ["a", "a ", "c  "],
        "t LIKE '{}'": ["a%", "b%", r"a\%"],
        "t SIMILAR TO '{}'": ["a%", "(b|c)_", r"a\""],
        "substring(t FROM '{}')": ["a", "(a)b", r"\ya", r"\ma"],
        "regexp_replace(t, 'a', '{}')": ["b", r"\&"],
        "substring(t, {}, 2)": ["1", "2", "0"],
        "j ->> '{}'": ["a", "b", "$a", "/b"],
        "format('{}', t)": ["%s", "a%s", "%%"],
        "date_part('{}', ts)": ["second", "year"],
        "m < '{}'": ["ok", "happy", "other"],
    }
    queries = [f"SELECT {item.format(value)} FROM samples" for item, values in templates.items() for value in values]
    words = ["plan", "--sql", "duckdb"]
    cached = answer_lines([*words, "--set", "query.plan.cache.enabled=true"], queries, CATALOG)
    assert cached == answer_lines(words, queries, CATALOG)


def test_sql_for_postgres_does_not_take_padded_literals_to_differ(tmp_path):
    (tmp_path / "schema.sql").write_text("CREATE TABLE t (c CHAR(5))")
    words = ["rewrite", "--dialect", "postgres", "--catalog", tmp_path / "schema.sql", "-e"]
    assert "FALSE" not in tufa(*words, "SELECT c FROM t WHERE c = 'a' AND c = 'a '").stdout
    assert "FALSE" in tufa(*words, "SELECT c FROM t WHERE c = 'a' AND c = 'b'").stdout
