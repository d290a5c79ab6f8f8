"""Lineage against expected values. test_lineage_rows.py checks it on DuckDB."""

import json
import re

import pytest
from harness import HERE, ROOT, answers, tufa

DDL = """
CREATE TABLE p (id INTEGER PRIMARY KEY, name VARCHAR, ssn VARCHAR, pay INTEGER, team INTEGER,
                tags VARCHAR[], home STRUCT(city VARCHAR, zip INTEGER));
CREATE TABLE t (team INTEGER, boss INTEGER, budget INTEGER);
CREATE TABLE hr.audit (who INTEGER, what VARCHAR);
CREATE VIEW rich (who, amount) AS SELECT name, pay FROM p WHERE ssn IS NOT NULL;
CREATE VIEW richer AS SELECT who, amount, amount AS again FROM rich WHERE amount > 9;
CREATE TABLE old (a INTEGER, b INTEGER);
CREATE TABLE places (id INTEGER, shape GEOMETRY);
CREATE VIEW early AS SELECT a FROM old;
ALTER TABLE old RENAME COLUMN a TO c;
ALTER TABLE old RENAME TO renamed;
CREATE TABLE "a.b" ("c"".d" INTEGER, "<x>&amp;\\N" INTEGER);
"""
ALL_OF_P = "p.home p.id p.name p.pay p.ssn p.tags p.team"


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    path = tmp_path_factory.mktemp("lineage") / "schema.sql"
    path.write_text(DDL)
    return ["--catalog", str(path)]


@pytest.fixture(scope="module")
def lineage(catalog):
    return lambda sql, *flags: answers(["lineage", "--format", "json", *flags], [sql], catalog)[0]


def with_roles(indirect):
    return " ".join(f"{each['column']}:{','.join(each['roles'])}" for each in indirect)


def brief(answer):
    """Each column as name=sources[indirect], and then what bears on the rows."""
    columns = [
        f"{column['name']}={' '.join(column['sources'])}" + f"[{with_roles(column['indirect'])}]".replace("[]", "")
        for column in answer["columns"]
    ]
    return f"{'; '.join(columns)} | {with_roles(answer['indirect'])}".strip(" |")


@pytest.mark.parametrize(
    ("sql", "tables", "reads"),
    [
        ("WITH unused AS (SELECT ssn FROM p) SELECT 1", "p", "p.ssn"),
        ("SELECT ssn FROM p WHERE FALSE", "p", "p.ssn"),
        ("SELECT ssn FROM p LIMIT 0", "p", "p.ssn"),
        ("SELECT CASE WHEN FALSE THEN ssn ELSE 'x' END FROM p", "p", "p.ssn"),
        ("SELECT 1 FROM t WHERE EXISTS (SELECT ssn || 'x' FROM p)", "p t", "p.ssn"),
        ("SELECT EXISTS (SELECT (SELECT MAX(what) FROM audit) FROM t)", "hr.audit t", "hr.audit.what"),
        ("SELECT COUNT(*) FROM p", "p", ""),
        ("SELECT 1 FROM (SELECT * FROM p)", "p", ALL_OF_P),
        ("SELECT * REPLACE (boss + 1 AS budget) FROM t", "t", "t.boss t.team"),
        ("SELECT 1 FROM p JOIN t USING (team)", "p t", "p.team t.team"),
        ("SELECT 1 FROM p NATURAL JOIN t", "p t", "p.team t.team"),
        ("SELECT name FROM (SELECT name FROM p ORDER BY ssn) GROUP BY name", "p", "p.name p.ssn"),
        ("SELECT SUM(pay ORDER BY ssn) FROM p", "p", "p.pay p.ssn"),
        ("SELECT RANK() OVER (ORDER BY id ROWS pay PRECEDING) FROM p", "p", "p.id p.pay"),
        ("SELECT 1 FROM p WINDOW w AS (PARTITION BY ssn ORDER BY (SELECT MAX(boss) FROM t))", "p t", "p.ssn t.boss"),
        ("SELECT {'a': name, 'b': ssn}.a FROM p", "p", "p.name p.ssn"),
        ("SELECT {'a': 1, 'b': (SELECT MAX(ssn) FROM p)}.a", "p", "p.ssn"),
        ("SELECT ARRAY_TRANSFORM(tags, ssn -> ssn || name) FROM p", "p", "p.name p.tags"),
        ("SELECT 1 FROM t PIVOT (SUM(budget) FOR boss IN (1))", "t", "t.boss t.budget t.team"),
        ("SELECT k FROM t UNPIVOT (v FOR k IN (boss, budget))", "t", "t.boss t.budget"),
        ("SELECT j.boss FROM (p CROSS JOIN t) AS j", "p t", "t.boss"),
        ("SELECT name FROM p FULL JOIN t ON id IN (SELECT who FROM audit)", "hr.audit p t", "hr.audit.who p.id p.name"),
        ("SELECT who FROM richer", "p", "p.name p.pay p.ssn"),
        ("SELECT a FROM early", "renamed", "renamed.c"),
        ("SELECT (SELECT p.ssn FROM t LIMIT 0) FROM p", "p t", "p.ssn"),
        ("SELECT b FROM t AS x (a, b)", "t", "t.boss"),
        ("SELECT pay FROM p WHERE NOW() - 5 > id WINDOW w AS (ORDER BY ssn)", "p", "p.id p.pay p.ssn"),
        ("SET sql.dialect = 'postgres'; SELECT FORMAT('%s', name, ssn) FROM p", "p", "p.name p.ssn"),
        ("SET sql.dialect = 'pinot'; SELECT MODE(pay ORDER BY ssn) FROM p", "p", "p.pay p.ssn"),
        # A WITH hides a table, but not from its own text, a qualified name or a view.
        ("WITH p AS (SELECT 1 AS ssn) SELECT ssn FROM p", "", ""),
        ("WITH p AS (SELECT name AS ssn FROM p) SELECT ssn FROM p", "p", "p.name"),
        ("WITH p AS (SELECT 1 AS ssn) SELECT ssn FROM main.p", "p", "p.ssn"),
        ("WITH p AS (SELECT 1 AS ssn) SELECT 1 FROM rich", "p", "p.name p.pay p.ssn"),
        ("SELECT pay AS ssn FROM p ORDER BY ssn", "p", "p.pay"),
        ('select "SSN" from P', "p", "p.ssn"),
        ("SELECT id FROM places ORDER BY shape", "places", "places.id places.shape"),
    ],
)
def test_all_that_is_named_is_listed(lineage, sql, tables, reads):
    answer = lineage(sql)
    assert (answer["tables"], answer["reads"]) == (tables.split(), reads.split())


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT name, pay + id AS x, 1 AS one FROM p", "name=p.name; x=p.id p.pay; one="),
        ("SELECT CASE WHEN id > 0 THEN name END AS x FROM p", "x=p.id p.name"),
        ("SELECT name FROM p WHERE pay > 0 ORDER BY id", "name=p.name | p.id:order p.pay:filter"),
        ("SELECT name FROM (FROM p ORDER BY id LIMIT 1) GROUP BY 1", "name=p.name | p.id:order p.name:group"),
        ("SELECT boss FROM p JOIN t ON p.team = t.team", "boss=t.boss | p.team:join t.team:join"),
        (
            "SELECT boss FROM p LEFT JOIN t ON id = (SELECT MAX(who) FROM audit)",
            "boss=t.boss | hr.audit.who:join p.id:join",
        ),
        ("SELECT team FROM p RIGHT JOIN t USING (team)", "team=t.team | p.team:join t.team:join"),
        ("SELECT team FROM p FULL JOIN t USING (team)", "team=p.team t.team | p.team:join t.team:join"),
        ("SELECT SUM(pay) AS s FROM p GROUP BY team HAVING MAX(id) > 1", "s=p.pay | p.id:filter p.team:group"),
        ("SELECT SUM(pay) FILTER (WHERE id > 0) AS s, COUNT(*) AS n FROM p", "s=p.pay[p.id:filter]; n="),
        ("SELECT ARRAY_AGG(name ORDER BY pay, name) AS a FROM p", "a=p.name[p.pay:order]"),
        ("SELECT GROUPING(team) AS g FROM p GROUP BY ROLLUP (team)", "g= | p.team:group"),
        (
            "SELECT id, SUM(pay) OVER (PARTITION BY team ORDER BY id) AS s FROM p",
            "id=p.id; s=p.pay[p.id:order p.team:group]",
        ),
        (
            "SELECT name, (SELECT budget FROM t WHERE boss = id) AS b FROM p",
            "name=p.name; b=t.budget[p.id:filter t.boss:filter]",
        ),
        (
            "WITH w AS (FROM t) SELECT budget, (SELECT budget FROM w ORDER BY boss LIMIT 1) AS b FROM w",
            "budget=t.budget; b=t.budget[t.boss:order]",
        ),
        ("SELECT id IN (SELECT boss FROM t WHERE budget > 0) AS x FROM p", "x=p.id t.boss[t.budget:filter]"),
        ("SELECT name FROM p WHERE id NOT IN (SELECT boss FROM t)", "name=p.name | p.id:filter t.boss:filter"),
        ("SELECT id FROM p UNION ALL SELECT boss FROM t", "id=p.id t.boss"),
        ("SELECT id FROM p UNION SELECT boss FROM t", "id=p.id t.boss | p.id:group t.boss:group"),
        ("SELECT id FROM p EXCEPT SELECT boss FROM t", "id=p.id | p.id:filter t.boss:filter"),
        ("SELECT id FROM p INTERSECT SELECT boss FROM t", "id=p.id t.boss | p.id:filter t.boss:filter"),
        ("SELECT home.city FROM p", "city=p.home"),
        ("SELECT name, tag FROM p, UNNEST(tags) AS u (tag)", "name=p.name; tag=p.tags | p.tags:join"),
        (
            "FROM t PIVOT (SUM(budget) FOR boss IN (1 AS one))",
            "team=t.team; one=t.budget[t.boss:filter] | t.team:group",
        ),
        ("FROM t UNPIVOT INCLUDE NULLS (v FOR k IN (boss, budget))", "team=t.team; k=; v=t.boss t.budget"),
        ("SELECT who FROM richer", "who=p.name | p.pay:filter p.ssn:filter"),
        # It takes two rounds for budget to reach a.
        (
            "WITH RECURSIVE r (a, b, c) AS (SELECT 0, 0, budget FROM t UNION ALL SELECT b, c, 0 FROM r, p WHERE pay > 0) "
            "SELECT a FROM r",
            "a=t.budget | p.pay:filter",
        ),
    ],
)
def test_sources_and_roles(lineage, sql, expected):
    assert brief(lineage(sql)) == expected


@pytest.mark.parametrize("dialect", ["standard", "pinot", "postgres"])
def test_no_function_hides_an_argument_or_a_clause(catalog, dialect):
    functions = json.loads(tufa("functions", "--format", "json").stdout)
    names = {function["name"] for function in functions}
    names |= set(re.findall(r"`([A-Za-z_]\w+)[`(]", (ROOT / "docs/input-dialects.md").read_text()))
    secret = "(SELECT MAX(who) FROM audit)"
    calls = [f"({secret})", *(f"({first}, {secret})" for first in ("pay", "name", "'%%'", "tags"))]
    calls += [f"(pay ORDER BY {secret})", f"(pay) FILTER (WHERE {secret} > 0)", f"(pay) OVER (ORDER BY {secret})"]
    queries = [f"SELECT {name}{call} FROM p" for name in sorted(names) for call in calls]
    found = answers(["lineage", "--format", "json", "--set", f"sql.dialect={dialect}"], queries, catalog)
    accepted = {sql: answer for sql, answer in zip(queries, found, strict=True) if "error" not in answer}
    assert len(accepted) > 300
    assert [sql for sql, answer in accepted.items() if "hr.audit.who" not in answer["reads"]] == []


def test_what_the_text_names_is_apart_from_what_its_views_do(lineage):
    answer = lineage("SELECT x, t.* EXCLUDE (budget, boss) FROM richer AS r (w, v, x), t WHERE boss > 0")
    assert (answer["tables"], answer["views"]) == (["p", "t"], ["rich", "richer"])
    assert answer["reads"] == ["p.name", "p.pay", "p.ssn", "t.boss", "t.team"]
    assert answer["named"] == {
        "tables": ["t"],
        "views": ["richer"],
        "columns": ["richer.again", "t.boss", "t.team"],
        "excluded": ["t.budget"],
    }


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE VIEW hr.v (who) AS SELECT name, pay FROM p",
        "create or replace temp view hr.v (who) with (security_barrier) as select name, pay from p with check option",
        "CREATE MATERIALIZED VIEW IF NOT EXISTS hr.v AS (SELECT name AS who, pay FROM p) WITH NO DATA",
    ],
)
def test_create_view(lineage, sql):
    answer = lineage(sql)
    assert answer["target"] == {"kind": "createView", "name": "hr.v"}
    assert (answer["tables"], answer["views"], brief(answer)) == (["p"], [], "who=p.name; pay=p.pay")


@pytest.mark.parametrize(
    ("sql", "target", "tables", "expected"),
    [
        ("INSERT INTO AUDIT SELECT id, ssn FROM p", "insert hr.audit", "p", "who=p.id; what=p.ssn"),
        (
            "INSERT INTO t (budget, BOSS) SELECT pay * 1.5, id FROM p WHERE ssn > ''",
            "insert t",
            "p",
            "budget=p.pay; boss=p.id | p.ssn:filter",
        ),
        ("INSERT INTO t BY NAME SELECT budget AS boss FROM t", "insert t", "t", "boss=t.budget"),
        (
            "INSERT INTO audit VALUES (1, 'x'), (2, (SELECT MAX(ssn) FROM p))",
            "insert hr.audit",
            "p",
            "who=; what=p.ssn",
        ),
        ("WITH t AS (SELECT pay FROM p) INSERT INTO t (boss) FROM t", "insert t", "p", "boss=p.pay"),
        ("CREATE TABLE hr.n (a) AS SELECT id, pay FROM p", "createTable hr.n", "p", "a=p.id; pay=p.pay"),
        ("CREATE OR REPLACE TABLE t AS SELECT ssn FROM p WITH NO DATA", "createTable t", "p", "ssn=p.ssn"),
        ("CREATE OR REPLACE TABLE main.T AS SELECT ssn FROM p", "createTable t", "p", "ssn=p.ssn"),
        ("CREATE OR REPLACE VIEW Rich AS SELECT ssn FROM p", "createView rich", "p", "ssn=p.ssn"),
        ("CREATE TABLE Audit AS SELECT ssn FROM p", "createTable Audit", "p", "ssn=p.ssn"),
    ],
)
def test_writes(lineage, sql, target, tables, expected):
    answer = lineage(sql)
    assert "{kind} {name}".format(**answer["target"]) == target
    assert (answer["tables"], brief(answer)) == (tables.split(), expected)


def test_a_layout_that_planning_refuses_has_a_lineage(catalog, lineage, tmp_path):
    (tmp_path / "layout.json").write_text('{"tables": {"t": {"partitionedBy": ["team"]}}}')
    flags = ["--catalog", str(tmp_path / "layout.json")]
    sql = "INSERT INTO t (boss) SELECT id FROM p"
    assert answers(["plan", *flags], [sql], catalog)[0]["error"]["code"] == "UNSUPPORTED"
    assert brief(lineage(sql, *flags)) == "boss=p.id"


@pytest.mark.parametrize(
    ("sql", "code", "column"),
    [
        ("SELECT nothing FROM p", "UNKNOWN_COLUMN", 8),
        ("WITH unused AS (FROM nothing) SELECT 1", "UNKNOWN_TABLE", 22),
        ("SELECT 1 FROM p WINDOW w AS (ORDER BY nothing)", "UNKNOWN_COLUMN", 39),
        ("CREATE VIEW v AS SELECT nothing FROM p", "UNKNOWN_COLUMN", 25),
        ("CREATE VIEW v (a, b) AS SELECT 1", "INVALID_QUERY", 13),
        ("CREATE VIEW v AS", "SYNTAX_ERROR", 17),
        ("DELETE FROM p", "UNSUPPORTED", 1),
    ],
)
def test_errors(lineage, sql, code, column):
    error = lineage(sql)["error"]
    assert (error["code"], error["column"]) == (code, column)


def test_a_query_that_a_cube_answers_reads_the_facts():
    shop = ["--catalog", ROOT / "examples/shop.sql", "--catalog", HERE.parent / "formats/cube-1.json"]
    sql = "SELECT category, SUM(total) AS s FROM orders JOIN products USING (product_id) GROUP BY 1"
    assert "Scan sales_hourly" in tufa("explain", *shop, "-e", sql).stdout
    (answer,) = answers(["lineage", "--format", "json"], [sql], shop)
    assert (answer["tables"], answer["columns"][1]["sources"]) == (["orders", "products"], ["orders.total"])


def test_the_stored_sample_is_what_is_printed():
    sql = (
        "CREATE VIEW best AS SELECT c.* EXCLUDE (joined), RANK() OVER (ORDER BY spent) AS place "
        "FROM customers c JOIN spending USING (customer_id)"
    )
    (answer,) = answers(["lineage", "--format", "json"], [sql], ["--catalog", ROOT / "examples/shop.sql"])
    assert answer == json.loads((HERE.parent / "formats/lineage-1.json").read_text())


def test_text(catalog):
    sql = """SELECT who, COUNT(*) FILTER (WHERE boss > 0) AS "a\nb" FROM rich, (SELECT * EXCLUDE (team) FROM t) GROUP BY 1"""
    assert tufa("lineage", *catalog, "-e", sql).stdout.splitlines() == [
        "Tables: p, t",
        "Views: rich",
        "Columns:",
        "  who <- p.name",
        "  a\\nb <- no column",
        "    filter: t.boss",
        "Rows:",
        "  filter: p.ssn",
        "  group: p.name",
        "Also reads: p.pay, t.budget",
        "Excludes: t.team",
    ]


def test_odd_names_stay_text(catalog, lineage):
    sql = 'SELECT "c"".d" AS """]; x -> y" FROM "a.b", t WHERE "<x>&amp;\\N" > 0'
    answer = lineage(sql)
    assert (answer["tables"], answer["columns"][0]["sources"]) == (['"a.b"', "t"], ['"a.b"."c"".d"'])
    dot = tufa("lineage", "--format", "dot", *catalog, "-e", sql).stdout
    string = r'"((?:[^"\\]|\\.)*)"'
    assert re.findall(string, dot) == [
        r"\"a.b\"",
        r"c\".d",
        r"<x>&amp;amp;\\N",
        "t",
        "(rows)",
        "result",
        "(rows)",
        r"\"]; x -> y",
        "filter",
    ]
    assert re.findall(r"\w+ -> \w+", re.sub(string, "", dot)) == ["column0 -> result0", "column1 -> rows"]
