"""In a script, what one statement makes is there for the next."""

import json
import os
import re
import subprocess

import duckdb
import pytest
from harness import CATALOG, HERE, TUFA, tufa

SCRIPT = "BEGIN; CREATE TABLE t (x INT); CREATE VIEW v AS SELECT x + 1 AS y FROM t; COMMIT; SELECT y FROM v"


def outcomes(script, *flags):
    """For each line of output, the result's column names or the error."""
    lines = [json.loads(line) for line in tufa("plan", *CATALOG, *flags, "-e", script).stdout.splitlines()]
    return [
        (it["error"]["code"], it["error"]["line"], it["error"]["column"])
        if "error" in it
        else [column["name"] for column in it["resultSchema"]]
        for it in lines
    ]


@pytest.mark.parametrize(
    ("words", "text"),
    [
        (["explain"], "Scan t"),
        (["plan"], '"y"'),
        (["rewrite"], "+ 1"),
        (["normalize", "--format", "json"], '"guards"'),
        (["bench"], "fresh"),
        (["diff", "--other-set", "singleNode=true"], "Scan t"),
    ],
)
def test_every_command_runs_scripts(words, text):
    done = tufa(*words, "-e", SCRIPT)
    assert (done.returncode, done.stderr) == (0, "")
    assert text in done.stdout


def test_the_shell_runs_scripts(tmp_path):
    environment = {**os.environ, "HOME": str(tmp_path)}
    done = subprocess.run([TUFA, "shell"], input=SCRIPT + ";\n", capture_output=True, text=True, env=environment)
    assert "Scan t" in done.stdout
    assert "UNSUPPORTED" not in done.stdout


def test_a_cached_plan_does_not_outlive_its_table():
    script = "CREATE TABLE t (x INT); TABLE t; ALTER TABLE t ADD y INT; TABLE t; DROP TABLE t;\nTABLE t"
    assert outcomes(script, "--set", "query.plan.cache.enabled=true") == [["x"], ["x", "y"], ("UNKNOWN_TABLE", 2, 7)]


@pytest.mark.parametrize(
    ("statement", "code", "column"),
    [
        ("CREATE VIEW é AS SELECT nope FROM loose", "UNKNOWN_COLUMN", 25),
        ("CREATE VIEW é (x, y) AS SELECT 1", "INVALID_QUERY", 13),
        ("CREATE VIEW é AS SELECT CAST(? AS INT)", "INVALID_QUERY", 18),
        ("CREATE TABLE é AS SELECT nope FROM loose", "UNKNOWN_COLUMN", 26),
        ("CREATE TABLE é (x INT y INT)", "SYNTAX_ERROR", 23),
        ("CREATE OR REPLACE VIEW city_totals AS TABLE city_totals", "UNSUPPORTED", 24),
        ("UPDATE loose SET a = 1", "UNSUPPORTED", 1),
        ("DELETE FROM loose", "UNSUPPORTED", 1),
        ("DROP VIEW city_totals, é", "UNKNOWN_TABLE", 24),
        ("CREATE INDEX i ON é (x)", "UNKNOWN_TABLE", 19),
        ("ALTER TABLE é DROP COLUMN x", "UNKNOWN_TABLE", 13),
        ("COMMIT CREATE TABLE é (x INT)", "SYNTAX_ERROR", 8),
        ("GRANT SELECT ON loose TO u SELECT 1", "SYNTAX_ERROR", 28),
        ("CREATE INDEX i ON loose (a) SELECT nope", "SYNTAX_ERROR", 29),
        ("CREATE SCHEMA s CREATE TABLE é AS SELECT nope", "SYNTAX_ERROR", 17),
        ("CREATE TABLE é (x INT) INSERT INTO é SELECT 1", "SYNTAX_ERROR", 24),
    ],
)
def test_a_refused_statement_changes_nothing(statement, code, column):
    assert outcomes(f"{statement};\nTABLE é;\nTABLE city_totals") == [
        (code, 1, column),
        ("UNKNOWN_TABLE", 2, 7),
        ["city", "fares"],
    ]


def test_ddl_that_cannot_be_read_is_an_error_and_spoils_nothing():
    refusal, columns = outcomes("ALTER TABLE loose FROBNICATE a; TABLE loose")
    assert refusal[0] in ("SYNTAX_ERROR", "UNSUPPORTED")
    assert columns == ["a", "b", "s"]


def test_a_made_table_has_the_types_of_its_dialect():
    def last_type(*words):
        return json.loads(tufa("plan", *CATALOG, *words).stdout.splitlines()[-1])["resultSchema"][0]["type"]

    query = "SELECT SUM(b) / COUNT(*) AS mean FROM spread"
    script = f"CREATE TABLE t AS {query}; TABLE t"
    postgres = ("--set", "sql.dialect=postgres")
    assert last_type(*postgres, "-e", script) == last_type(*postgres, "-e", query) != last_type("-e", script)
    assert last_type("-e", f"SET sql.dialect = 'postgres'; {script}") == last_type(*postgres, "-e", query)


def test_a_rewritten_script_gives_the_same_rows():
    script = """
        CREATE VIEW v AS SELECT a, COUNT(*) AS n FROM loose GROUP BY a;
        CREATE TABLE t AS SELECT a, n FROM v WHERE a IS NOT NULL;
        INSERT INTO t SELECT a, n + 1 FROM v;
        SELECT a, SUM(n) FROM t WHERE a IS NULL OR a > 1 GROUP BY a ORDER BY a;
    """
    rewritten = tufa("rewrite", *CATALOG, "-e", script)
    assert rewritten.returncode == 0, rewritten.stderr
    tables = (HERE / "schema.sql").read_text() + (HERE / "data.sql").read_text()
    as_written, as_rewritten = (duckdb.connect().execute(tables + sql).fetchall() for sql in (script, rewritten.stdout))
    assert as_written == as_rewritten != []


def test_cube_takes_materialized_views_over_the_scripts_tables():
    script = "CREATE TABLE t (x INT); CREATE MATERIALIZED VIEW c AS SELECT x, COUNT(*) AS n FROM t GROUP BY x"
    done = tufa("cube", "--writer", "duckdb", "--reader", "duckdb", "--format", "json", "-e", script)
    assert json.loads(done.stdout)["name"] == "c"


def test_normalize_needs_no_catalog():
    done = tufa("normalize", "-e", "CREATE VIEW v AS SELECT x FROM t WHERE x = 1")
    assert (done.returncode, done.stdout.split()[:2]) == (0, ["CREATE", "VIEW"])


def test_golden_blocks_do_not_carry_over(tmp_path):
    golden = tmp_path / "a.test"
    golden.write_text("explain\nCREATE TABLE t AS SELECT 1 AS x\n----\n\nexplain\nTABLE t\n----\n")
    assert tufa("golden", "--update", golden).returncode == 0
    assert "UNKNOWN_TABLE" in golden.read_text()


def test_skipped_statements_are_listed_and_spoilt_tables_always_named(tmp_path):
    dump = tmp_path / "dump.sql"
    dump.write_text("CREATE TABLE t (x INT);\nGRANT SELECT ON t TO u;\nALTER TABLE t FROBNICATE x;")
    plain, listed = (tufa("plan", "--catalog", dump, *flags, "-e", "SELECT 1") for flags in ([], ["--list-skipped"]))
    for done in (plain, listed):
        assert done.returncode == 0
        assert f"{dump}:3: warning: t cannot be used" in done.stderr
    assert f"{dump}:2: skipped GRANT" in listed.stderr
    assert "GRANT" not in plain.stderr


def test_a_set_waits_for_the_next_query():
    query = "SELECT COUNT(DISTINCT a) FROM loose"
    between = "BEGIN; CREATE TABLE t (x INT); CREATE VIEW v AS TABLE t; DROP TABLE nope"
    done = tufa("plan", *CATALOG, "-e", f"SET useApproximateFunction = true; {between}; {query}; {query}")
    assert [json.loads(line).get("approximateFunctionApplied") for line in done.stdout.splitlines()] == [
        None,
        True,
        False,
    ]
    in_next_file = tufa("plan", *CATALOG, "-e", "SET useApproximateFunction = true; BEGIN", "-e", query)
    assert json.loads(in_next_file.stdout)["approximateFunctionApplied"] is False


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("SET a = 'x\ny'; SET b = 2; BEGIN; SELECT nope", [("UNKNOWN_COLUMN", 2, 30)]),
        ("SET nonsense here; BEGIN; SELECT 1 AS x", [("SYNTAX_ERROR", 1, 1), ["x"]]),
        ("SET sql.dialect = 'nope'; COMMIT", [("BAD_SETTING", 1, 1)]),
        ("SET search_path = a; CREATE TABLE t (x INT)", [("UNSUPPORTED", 1, 1)]),
        ("SET search_path = public; CREATE TABLE t (x INT); TABLE t", [["x"]]),
    ],
)
def test_faults_around_a_set_have_their_places(script, expected):
    assert outcomes(script) == expected


@pytest.mark.parametrize(
    ("steps", "columns"),
    [
        ("BEGIN; +a; ROLLBACK", "x"),
        ("BEGIN; +a; COMMIT; ROLLBACK", "xa"),
        ("+a; ROLLBACK", "xa"),
        ("BEGIN; +a; SAVEPOINT s; +b; ROLLBACK TO SAVEPOINT S; +c; END", "xac"),
        ("BEGIN; SAVEPOINT s; +a; ROLLBACK TO s; +b; ROLLBACK TO s; +c; COMMIT", "xc"),
        ("BEGIN; SAVEPOINT s; +a; SAVEPOINT s; +b; RELEASE s; ROLLBACK TO s; COMMIT", "x"),
        ("START TRANSACTION; +a; COMMIT AND CHAIN; +b; ROLLBACK AND CHAIN; +c; ABORT", "xa"),
        ("BEGIN; DROP TABLE t; CREATE TABLE t (a INT); ROLLBACK", "x"),
    ],
)
def test_rollback_undoes_ddl(steps, columns):
    script = "CREATE TABLE t (x INT); " + re.sub(r"\+(\w)", r"ALTER TABLE t ADD \1 INT", steps)
    assert outcomes(f"{script}; TABLE t", "--set", "query.plan.cache.enabled=true") == [list(columns)]
    checked = tufa("check", "-e", script + "".join(f";\nSELECT {name} FROM t" for name in "xabc"))
    assert re.findall(r"unknown column (\w)", checked.stdout) == [name for name in "xabc" if name not in columns]


def test_normalize_gives_every_statement_a_template():
    done = tufa("normalize", *CATALOG, "--format", "json", "-e", SCRIPT + "; DROP TABLE nope")
    templates = [json.loads(line)["template"].split()[0] for line in done.stdout.splitlines()]
    assert (done.returncode, templates) == (0, ["BEGIN", "CREATE", "CREATE", "COMMIT", "SELECT", "DROP"])


def test_an_empty_catalog_file_is_warned_of(tmp_path):
    empty = tmp_path / "statistics.json"
    empty.touch()
    done = tufa("plan", "--catalog", empty, "-e", "SELECT 1")
    assert (done.returncode, done.stderr) == (0, f"{empty}: warning: the file is empty\n")
