"""tufa check: its warnings, its output, and folders of models."""

import itertools
import json
import os
import subprocess

import duckdb
import pytest
from harness import CATALOG, HERE, TUFA, tufa


def found(*words, catalog=CATALOG):
    done = tufa("check", "--format", "json", *catalog, *words)
    assert done.returncode in (0, 1), done.stderr
    return [next(iter(json.loads(line).values())) for line in done.stdout.splitlines()]


def marked(sql):
    """Each finding's code, with the text that it points at."""
    return [(it["code"], sql[it["column"] - 1 :][: it["length"]]) for it in found("-e", sql)]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def check_in(folder, *words, stdin=None):
    return subprocess.run([TUFA, "check", *CATALOG, *words], cwd=folder, input=stdin, capture_output=True, text=True)


def in_every_order(folder, files):
    """The findings as (file, line, code), which must not depend on the order of the files."""
    write(folder, files)
    outcomes = {
        tuple(sorted((os.path.basename(it["file"]), it["line"], it["code"]) for it in found(*order)))
        for order in itertools.permutations(folder / name for name in files)
    }
    assert len(outcomes) == 1
    return list(outcomes.pop())


@pytest.mark.parametrize(
    ("sql", "place"),
    [
        ("SELECT 1 FROM loose, keyed", "keyed"),
        ("SELECT 1 FROM loose l, keyed k, spread s WHERE l.a = s.a AND k.b > 1", "keyed"),
        ("SELECT 1 FROM loose l JOIN keyed k ON l.a = k.a JOIN spread s ON l.b = k.b", "spread"),
        ("SELECT 1 FROM loose l LEFT JOIN keyed k ON k.b > 1", "keyed"),
        ("SELECT 1 FROM loose NATURAL JOIN trips", "trips"),
        ("SELECT 1 FROM loose CROSS JOIN keyed, spread", "spread"),
        ("SELECT 1 FROM loose WHERE a IN (SELECT id FROM trips, keyed)", "keyed"),
        ("CREATE VIEW v AS SELECT city FROM trips, keyed", "keyed"),
    ],
)
def test_cross_product(sql, place):
    assert [(code, text.split()[0]) for code, text in marked(sql)] == [("CROSS_PRODUCT", place)]


@pytest.mark.parametrize(
    ("sql", "place"),
    [
        ("SELECT * FROM loose WHERE a > 5 AND a < 3", "a > 5 AND a < 3"),
        ("SELECT * FROM loose WHERE s = 'x' AND s = 'y'", "s = 'x' AND s = 'y'"),
        ("SELECT * FROM loose WHERE a = NULL", "a = NULL"),
        ("SELECT * FROM loose WHERE 1 = 0", "1 = 0"),
        ("SELECT * FROM keyed WHERE b IS NULL", "b IS NULL"),
        ("SELECT * FROM loose l JOIN spread s ON l.a = s.a WHERE s.a IS NULL", "s.a IS NULL"),
        (
            "SELECT * FROM loose l JOIN keyed k ON l.a = k.a AND k.b BETWEEN 9 AND 1",
            "l.a = k.a AND k.b BETWEEN 9 AND 1",
        ),
        ("SELECT a FROM loose GROUP BY a HAVING COUNT(*) > 5 AND COUNT(*) < 2", "COUNT(*) > 5 AND COUNT(*) < 2"),
        ("SELECT * FROM (SELECT * FROM loose WHERE a = 1) t WHERE a = 2", "a = 2"),
        ("WITH t AS (SELECT a FROM loose WHERE a = 1 GROUP BY a) SELECT * FROM t WHERE a = 2", "a = 2"),
        ("SELECT * FROM (SELECT * FROM loose WHERE a = 1 AND a = 3) t WHERE a = 2", "a = 1 AND a = 3"),
    ],
)
def test_empty_filter(sql, place):
    assert marked(sql) == [("EMPTY_FILTER", place)]
    database = duckdb.connect()
    database.execute((HERE / "schema.sql").read_text() + (HERE / "data.sql").read_text())
    assert database.execute(sql).fetchall() == []


@pytest.mark.parametrize(
    "template",
    [
        "SELECT 1 FROM keyed WHERE {}",
        "SELECT 1 FROM keyed WHERE b = 1 OR {}",
        "SELECT CASE WHEN {} THEN 1 END FROM keyed",
        "SELECT a FROM keyed GROUP BY a HAVING {}",
    ],
)
@pytest.mark.parametrize(
    "test", ["a NOT IN (SELECT b FROM loose)", "a <> ALL (SELECT b FROM loose)", "a NOT IN (1, NULL)"]
)
def test_nullable_not_in(template, test):
    assert marked(template.format(test)) == [("NULLABLE_NOT_IN", test)]


def test_unbounded_aggregate():
    assert marked("SELECT a, COUNT(DISTINCT b) FROM loose GROUP BY a") == [("UNBOUNDED_AGGREGATE", "COUNT(DISTINCT b)")]
    view = "CREATE VIEW v AS SELECT MEDIAN(b) AS m FROM loose;\n"
    script = view + "CREATE VIEW w AS SELECT m FROM v;\nSELECT m FROM w"
    assert [(it["line"], it["code"]) for it in found("-e", script)] == [
        (line, "UNBOUNDED_AGGREGATE") for line in (1, 3)
    ]


def test_warnings_that_plans_carry():
    assert marked("SET useAproximateFunction = true; SELECT /*+ nope */ a FROM loose") == [
        ("UNKNOWN_OPTION", "SET useAproximateFunction = true"),
        ("PLAN_WARNING", ""),
    ]


def test_ordinary_queries_have_no_warning():
    queries = """
        SELECT 1 FROM loose l, keyed k WHERE l.a < k.a;
        SELECT 1 FROM loose l, keyed k, spread s WHERE l.a = s.a AND (k.a = s.a OR k.b = 1);
        SELECT 1 FROM loose CROSS JOIN keyed;
        SELECT 1 FROM loose JOIN keyed ON TRUE;
        SELECT 1 FROM loose FULL JOIN keyed USING (a) JOIN spread USING (a);
        SELECT 1 FROM loose, (SELECT MAX(a) AS m FROM keyed) t;
        SELECT 1 FROM loose, (SELECT a FROM keyed ORDER BY b LIMIT 1) t;
        WITH t AS (SELECT MAX(a) AS m FROM keyed) SELECT x.m, y.m FROM loose, t x, t y;
        SELECT 1 FROM loose, keyed k, trips WHERE k.a = 7 AND id = k.b;
        SELECT 1 FROM trips, UNNEST(stops) AS u (stop);
        SELECT 1 FROM trips, generate_series(1, 3), (VALUES (1), (2)) v (n);
        SELECT 1 FROM loose l, LATERAL (SELECT * FROM keyed k WHERE k.b = l.b) t;
        SELECT 1 FROM loose l, keyed k WHERE EXISTS (SELECT 1 FROM spread s WHERE s.a = l.a AND s.b = k.b);
        SELECT 1 FROM (SELECT l.a AS x, k.b AS y FROM loose l, keyed k) t WHERE x = y;
        SELECT 1 FROM loose WHERE FALSE;
        SELECT 1 FROM loose WHERE a > 5 AND a < 7 LIMIT 0;
        SELECT 1 FROM loose l LEFT JOIN keyed k ON l.a = k.a AND k.b = 1 WHERE k.b IS NULL;
        SELECT 1 FROM (SELECT 'x' AS k FROM loose UNION ALL SELECT 'y' FROM keyed) t WHERE k = 'x';
        SELECT b FROM keyed WHERE b = 1 GROUP BY ROLLUP (b) HAVING b IS NULL;
        SELECT 1 FROM loose WHERE a IN (SELECT b FROM spread);
        SELECT 1 FROM loose WHERE a NOT IN (SELECT b FROM keyed);
        SELECT 1 FROM loose WHERE a NOT IN (SELECT b FROM spread WHERE b IS NOT NULL);
        SELECT 1 FROM loose WHERE NOT (a NOT IN (SELECT b FROM spread));
        SET useApproximateFunction = true; SELECT COUNT(DISTINCT a) FROM loose;
        CREATE TABLE copy_of_columns AS SELECT * FROM loose WHERE 1 = 0;
        ALTER TABLE loose ADD insert INT;
        CREATE POLICY p ON loose FOR SELECT USING (TRUE);
        ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO u;
    """
    assert found("-e", queries) == []


def test_output_and_exit_status(tmp_path):
    files = {
        "b/Q.SQL": "\ufeff-- é\r\nSELECT 'é', citty FROM trips",
        "a.sql": "SELECT 1;\n SELECT 1 FROM loose, keyed;",
    }
    write(tmp_path, {**files, "notes.txt": "nonsense", ".venv/x.sql": "nonsense", "empty.sql": ""})
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    done = check_in(tmp_path, ".", "a.sql")
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.splitlines() == [
        "a.sql:2:23: warning: no condition joins keyed to loose, so every pair of their rows is made; "
        "write CROSS JOIN if that is meant [CROSS_PRODUCT]",
        "b/Q.SQL:2:13: error: unknown column citty; did you mean city? [UNKNOWN_COLUMN]",
        "1 error and 1 warning in 3 statements of 3 files",
    ]
    as_json = check_in(tmp_path, "--format", "json", ".")
    assert [list(json.loads(line)) for line in as_json.stdout.splitlines()] == [["warning"], ["error"]]
    assert as_json.stderr == "1 error and 1 warning in 3 statements of 3 files\n"
    assert check_in(tmp_path, "-", stdin="SELECT z").stdout.startswith("<stdin>:1:8: error:")
    assert check_in(tmp_path, "-e", 'SELECT "a\nb"').stdout.count("\n") == 2


@pytest.mark.parametrize(
    ("flags", "status", "lines"),
    [
        ([], 0, 2),
        (["--fail-on", "cross_product"], 1, 2),
        (["--fail-on", "EMPTY_FILTER,NULLABLE_NOT_IN"], 0, 2),
        (["--fail-on", "all"], 1, 2),
        (["--fail-on", "all", "--ignore", "CROSS_PRODUCT"], 0, 1),
        (["--ignore", "UNKNOWN_COLUMN"], 2, 0),
        (["missing.sql"], 2, 0),
        (["."], 2, 0),
    ],
)
def test_flags(tmp_path, flags, status, lines):
    done = check_in(tmp_path, "-e", "SELECT 1 FROM loose, keyed", *flags)
    assert (done.returncode, len(done.stdout.splitlines())) == (status, lines)


@pytest.mark.parametrize(
    "files",
    [
        # Names that WITH defines, and columns, are no models.
        [
            "CREATE VIEW mart.a AS WITH c AS (SELECT n AS a FROM b) SELECT a AS c FROM c",
            "CREATE TABLE b AS SELECT a AS n FROM loose",
            "CREATE VIEW c AS SELECT (SELECT MAX(c) FROM A) AS m",
            "SELECT m FROM public.c",
        ],
        # Two files wait for each other, but no statement does, and each keeps its own temporary table.
        [
            "CREATE TEMP TABLE t (x INT); CREATE TABLE a1 AS TABLE t; CREATE TABLE a2 AS SELECT x, y FROM t CROSS JOIN b1",
            "CREATE TEMP TABLE t (y INT); CREATE TABLE b1 AS SELECT y FROM t CROSS JOIN a1; SELECT y FROM t",
            "CREATE TABLE t (z INT); SELECT z FROM t; DROP TABLE t",
        ],
        [
            "CREATE TEMP TABLE loose (x INT); SELECT x FROM loose",
            "CREATE TEMP TABLE keyed AS SELECT a AS x FROM keyed; SELECT x FROM keyed",
            "SELECT l.a FROM loose l JOIN keyed k ON l.b = k.b",
        ],
        [
            "BEGIN; DROP TABLE IF EXISTS m; CREATE TABLE m (x INT, old INT); GRANT SELECT ON m TO u; SELECT old FROM m; END",
            "ALTER TABLE m ADD COLUMN y INT; ALTER TABLE m DROP COLUMN old",
            "SELECT x, y FROM m",
            "DROP TABLE m",
        ],
        ["CREATE OR REPLACE TABLE loose AS SELECT 1 AS fresh", "SELECT fresh FROM loose"],
        ["CREATE TABLE m_new (x INT); DROP TABLE IF EXISTS m; ALTER TABLE m_new RENAME TO m", "SELECT x FROM m"],
        [
            "CREATE TABLE IF NOT EXISTS m (x INT); TABLE m",
            "CREATE TABLE IF NOT EXISTS m (x INT)",
            "CREATE TABLE m (x INT)",
        ],
        ["CREATE TYPE mood AS ENUM ('sad')", "CREATE TABLE m (x mood)", "SELECT 1 FROM m WHERE x > 'sad'::mood"],
        ["CREATE TABLE p (x INT)", "CREATE TABLE c (y INT) INHERITS (p)", "SELECT x, y FROM c"],
        [
            "DROP TABLE IF EXISTS m, loose, n, keyed; CREATE TABLE loose (y INT); CREATE TABLE keyed (y INT)",
            "CREATE TABLE m (x INT); CREATE TABLE n (x INT)",
            "SELECT x, y FROM m CROSS JOIN loose",
        ],
        ["CREATE TABLE s.m (x INT)", "DROP SCHEMA IF EXISTS s CASCADE; CREATE SCHEMA s", "TABLE s.m"],
        # What a file rolls back, only that file sees.
        [
            "BEGIN; CREATE TABLE t (a INT); ALTER TABLE m DROP x; DROP TABLE loose; SELECT a FROM t; ROLLBACK",
            "BEGIN; CREATE TEMP TABLE keyed (z INT); DROP TABLE m; SELECT z FROM keyed; ROLLBACK; SELECT b FROM keyed",
            "CREATE TABLE m (x INT, y INT); CREATE TABLE t (b INT)",
            "SELECT x, t.b FROM m CROSS JOIN t CROSS JOIN loose",
        ],
        ["CREATE TABLE p (x INT PRIMARY KEY REFERENCES q (x))", "CREATE TABLE q (x INT PRIMARY KEY REFERENCES p (x))"],
        [
            "CREATE TABLE m (x INT)",
            "WITH w AS (TABLE v) INSERT INTO m SELECT x FROM w",
            "CREATE VIEW v AS SELECT 1 AS x",
        ],
    ],
)
def test_models_in_any_order(tmp_path, files):
    assert in_every_order(tmp_path, {f"{number}.sql": text for number, text in enumerate(files)}) == []


def test_a_temporary_table_stays_in_its_file(tmp_path):
    files = {"a.sql": "CREATE TEMP TABLE t (x INT)", "b.sql": "TABLE t"}
    assert in_every_order(tmp_path, files) == [("b.sql", 1, "UNKNOWN_TABLE")]


@pytest.mark.parametrize(
    ("text", "code"),
    [("SELECT nope FROM loose", "UNKNOWN_COLUMN"), ("SELECT 'open", "SYNTAX_ERROR"), ("TABLE a", "UNKNOWN_TABLE")],
)
def test_a_broken_model_is_named_by_all_that_need_it(tmp_path, text, code):
    files = {
        "a.sql": f"\nCREATE VIEW a AS {text}",
        "b.sql": "CREATE TABLE b AS TABLE a",
        "c.sql": "TABLE b; TABLE loose",
    }
    assert in_every_order(tmp_path, files) == [
        ("a.sql", 2, code),
        ("b.sql", 1, "BROKEN_DEPENDENCY"),
        ("c.sql", 1, "BROKEN_DEPENDENCY"),
    ]
    assert all(it["message"].endswith("a.sql:2") for it in found(tmp_path)[1:])


def test_a_refused_change_leaves_the_others(tmp_path):
    files = {
        "a.sql": "CREATE TEMP TABLE t (x INT); CREATE TABLE m (x INT);\nALTER TABLE m ADD y INT, ADD x INT;\nTABLE t",
        "b.sql": "SELECT x FROM m;\nSELECT y FROM m",
    }
    assert in_every_order(tmp_path, files) == [("a.sql", 2, "DUPLICATE_NAME"), ("b.sql", 2, "BROKEN_DEPENDENCY")]


def test_a_cycle_is_reported_once(tmp_path):
    write(tmp_path, {f"{name}.sql": f"CREATE VIEW {name} AS TABLE {read}" for name, read in ("ab", "bc", "cd", "db")})
    lines = check_in(tmp_path, ".").stdout.splitlines()
    assert lines[1] == (
        "b.sql:1:24: error: this is part of a cycle: it needs c (c.sql:1), which needs d (d.sql:1), "
        "which needs b (b.sql:1) [CYCLIC_DEPENDENCY]"
    )
    assert sum(line.endswith("b.sql:1 [BROKEN_DEPENDENCY]") for line in lines) == len(lines) - 2 == 3


def test_a_name_made_twice(tmp_path):
    write(tmp_path, {"a.sql": "CREATE VIEW m AS SELECT 1 AS x", "b.sql": "CREATE OR REPLACE VIEW M AS SELECT 1 AS y"})
    write(tmp_path, {"c.sql": "SELECT y FROM m"})
    twice, reader = found(tmp_path)
    assert (twice["code"], reader["code"]) == ("DUPLICATE_NAME", "BROKEN_DEPENDENCY")
    assert twice["message"] == f"M is also made at {tmp_path}/a.sql:1"


def test_statements_of_a_file_keep_their_order():
    [error] = found("-e", "TABLE v;\nCREATE VIEW v AS SELECT 1")
    assert (error["code"], error["hint"]) == ("UNKNOWN_TABLE", "it is made only later, at <command-line>:2")


def test_a_catalog_among_the_files_is_not_applied_twice(tmp_path):
    schema = "CREATE TABLE t (x INT);\nALTER TABLE t ADD y INT;\nCREATE VIEW v AS SELECT z FROM t"
    write(tmp_path, {"schema.sql": schema, "q.sql": "SELECT y FROM t"})
    findings = found(tmp_path, catalog=["--catalog", tmp_path / ".." / tmp_path.name / "schema.sql"])
    assert [(it["line"], it["code"]) for it in findings] == [(3, "UNKNOWN_COLUMN")]


def test_a_long_chain_of_models(tmp_path):
    count = 1500
    models = {f"{i:04}.sql": f"CREATE TABLE m{i} AS SELECT x FROM m{i + 1}" for i in range(count)}
    write(tmp_path, {**models, "z.sql": f"CREATE TABLE m{count} (x INT)"})
    assert check_in(tmp_path, ".").stdout == f"0 errors and 0 warnings in {count + 1} statements of {count + 1} files\n"


def test_a_set_reaches_its_query_and_is_warned_of_once():
    script = "SET useApproximateFunction = true; SET singleNod = true;\nBEGIN; SELECT COUNT(DISTINCT a), x FROM loose"
    assert [(it["line"], it["column"], it["code"]) for it in found("-e", script)] == [
        (1, 36, "UNKNOWN_OPTION"),
        (2, 34, "UNKNOWN_COLUMN"),
    ]
    assert [it["code"] for it in found("-e", script.replace(", x", ""))] == ["UNKNOWN_OPTION"]


@pytest.mark.parametrize(
    ("change", "codes"),
    [
        ("ALTER TABLE t DROP x", ["UNKNOWN_COLUMN"]),
        ("DROP TABLE t", ["UNKNOWN_TABLE"]),
        ("CREATE OR REPLACE TABLE t (z INT)", ["UNKNOWN_COLUMN"]),
        ("DROP TABLE t CASCADE", []),
        ("ALTER TABLE t RENAME x TO z", []),
        ("BEGIN; DROP TABLE t; ROLLBACK", []),
    ],
)
def test_a_view_that_a_later_statement_breaks(change, codes):
    script = f"CREATE TABLE t (x INT, y INT);\nCREATE VIEW v AS SELECT x FROM t;\n{change}"
    assert [(it["line"], it["code"]) for it in found("-e", script)] == [(2, code) for code in codes]


@pytest.mark.parametrize("name", ["postgres_history", "mysql_history"])
def test_the_views_of_a_history_are_checked_as_it_leaves_them(name):
    history = HERE.parent / "catalogs" / f"{name}.sql"
    done = tufa("check", "--catalog", history, history)
    assert done.stdout.startswith("0 errors and 0 warnings")
    assert " 0 statements" not in done.stdout


def test_a_broken_view_in_a_dump(tmp_path):
    dump = "\\restrict k\nSET search_path TO s;\nCREATE TABLE t (x TEXT);\nCOPY t FROM stdin;\nit's\n\\.\n"
    write(tmp_path, {"dump.sql": dump + "CREATE VIEW v AS SELECT /* é\né */ nope FROM t;"})
    findings = found(tmp_path, catalog=["--catalog", tmp_path / "dump.sql"])
    assert [(it["line"], it["column"], it["code"]) for it in findings] == [(8, 6, "UNKNOWN_COLUMN")]
    assert found(tmp_path)[0]["hint"].endswith("give a dump as a catalog")


def test_a_view_in_another_encoding(tmp_path):
    (tmp_path / "v.sql").write_bytes("CREATE VIEW v AS SELECT a FROM loose WHERE s = 'é'".encode("latin-1"))
    assert [it["code"] for it in found(tmp_path)] == ["BAD_ENCODING"]
