"""Substrait in and out, with DuckDB alone. tests/substrait has the engines that read it."""

import json
import re
import subprocess

import generator
import pytest
import random_queries
from generator_types import Types
from harness import CATALOG, HERE, LARGE, ROOT, TUFA, same_rows
from substrait_messages import (
    I32,
    I64,
    STRING,
    Plan,
    anchored,
    column,
    emit,
    field,
    fields_in,
    join,
    literal,
    outer,
    over,
    project,
    read,
    reference,
    schema,
    sort_key,
    where,
)

QUERIES = [sql.strip() for sql in re.sub(r"--.*", "", (HERE / "queries.sql").read_text()).split(";") if sql.strip()]
LOOSE, KEYED = read("loose"), read("KEYED")
NEW = {"file": "extension:io.substrait:functions_comparison", "version": 101}


def run(*words, stdin):
    done = subprocess.run([TUFA, *map(str, words), "-"], input=stdin, capture_output=True, timeout=60)
    assert done.returncode in (0, 1), done.stderr
    return done


def written(sql, *flags):
    return run("plan", "--format", "substrait", *CATALOG, *flags, stdin=sql.encode())


def rewritten(plan, *flags, catalog=CATALOG):
    words = ["rewrite", "--from", "substrait", "--format", "json", "--set", "validatePlan=true"]
    return json.loads(run(*words, *catalog, *flags, stdin=plan).stdout)


def equal(plan, left=0, right=3):
    return plan.call("equal:any_any", column(left), column(right))


def test_out_and_in_again_keeps_the_rows(database):
    kept = 0
    for sql in QUERIES:
        done = written(sql, *LARGE)
        if done.returncode == 1:
            assert re.search("UNSUPPORTED.* in Substrait", done.stdout.decode()), sql
            continue
        assert same_rows(database.as_written(sql), database.as_rewritten(rewritten(done.stdout))), sql
        kept += 1
    assert kept > 0.8 * len(QUERIES)


def test_out_and_in_again_keeps_the_rows_of_random_queries():
    database, kept = random_queries.database(), 0
    for query in (generator.query(seed) for seed in range(120) if generator.family(seed) is not Types):
        expected, done = random_queries.attempt(database.as_written, query.reference), written(query.sql)
        if done.returncode == 0 and not isinstance(expected, Exception):
            assert random_queries.agree(query, expected, database.as_rewritten(rewritten(done.stdout))), query.sql
            kept += 1
    assert kept > 70


def subquery(kind, message):
    return field(12, field(kind, message))


def matching(plan, row):
    return where(LOOSE, plan.call("equal", column(1), row))


def key_pair(comparison):
    return field(8, field(1, reference(1)) + field(2, reference(1)) + field(3, field(1, comparison)))


ORDERED = over(5, KEYED, field(3, sort_key(column(0), 3)))
PAIRS = "FROM loose l {} JOIN keyed k ON l.a = k.a"
FORMS = {
    "filter and mask in a read": (
        lambda p: read(
            "loose", field(3, p.call("gt", column(0), literal(1))) + field(4, field(1, field(1, field(1, 2), b"")))
        ),
        "SELECT s, a FROM loose WHERE a > 1",
    ),
    "columns in another order": (lambda p: read("keyed", s=STRING, A=I64), "SELECT s, a FROM keyed"),
    "a view": (lambda p: read("city_totals", city=STRING), "SELECT city FROM city_totals"),
    "old values": (
        lambda p: field(1, field(2, schema(n=I64)) + field(5, field(1, field(1, field(I32, 4))))),
        "SELECT 4",
    ),
    "new values": (
        lambda p: field(
            1, field(2, schema(n=I32)) + field(5, field(2, field(1, p.call("add", literal(1), literal(2)))))
        ),
        "SELECT 3",
    ),
    "old fetch": (lambda p: over(3, ORDERED, field(3, 1) + field(4, 2)), "FROM keyed ORDER BY a DESC LIMIT 2 OFFSET 1"),
    "old fetch of all": (lambda p: over(3, ORDERED, field(3, 1) + field(4, -1)), "FROM keyed ORDER BY a DESC OFFSET 1"),
    "new fetch": (lambda p: over(3, ORDERED, field(6, literal(2))), "FROM keyed ORDER BY a DESC LIMIT 2"),
    "top n": (
        lambda p: over(23, LOOSE, field(3, sort_key(column(0), 1)) + field(5, literal(1)) + emit(0)),
        "SELECT NULL",
    ),
    "old groupings": (
        lambda p: over(
            4, LOOSE, field(3, field(1, column(0), column(2)), field(1, column(2)), b"") + field(4, p.measure("count"))
        ),
        "SELECT a, s, COUNT(*), GROUPING(a) + GROUPING(s) FROM loose GROUP BY GROUPING SETS ((a, s), (s), ())",
    ),
    "new groupings": (
        lambda p: over(
            4, LOOSE, field(5, column(2)) + field(3, field(2, 0)) + field(4, p.measure("sum0:i32", column(1)))
        ),
        "SELECT s, COALESCE(SUM(b), 0) FROM loose GROUP BY s",
    ),
    "an enum argument": (
        lambda p: over(4, LOOSE, field(4, p.measure("variance", "POPULATION", column(0)))),
        "SELECT VAR_POP(a) FROM loose",
    ),
    "an option": (
        lambda p: project(
            LOOSE,
            3,
            *(
                p.call("concat", column(2), literal("!"), null_handling=each)
                for each in ("IGNORE_NULLS", "ACCEPT_NULLS")
            ),
        ),
        "SELECT CONCAT(s, '!'), s || '!' FROM loose",
    ),
    "extract from zero": (
        lambda p: project(read("trips", day=16), 1, p.call("extract", "MONTH", "ZERO", column(0))),
        "SELECT MONTH(day) - 1 FROM trips",
    ),
    "greatest with a NULL": (
        lambda p: project(LOOSE, 3, p.call("greatest", column(0), column(1))),
        "SELECT CASE WHEN a + b IS NOT NULL THEN GREATEST(a, b) END FROM loose",
    ),
    "a cast to whole seconds": (
        lambda p: project(read("edges", moment=14), 1, field(11, field(1, field(33, b"")) + field(2, column(0)))),
        "SELECT DATE_TRUNC('second', moment) FROM edges",
    ),
    "mark join on an inequality": (
        lambda p: join(KEYED, LOOSE, p.call("lt", column(0), column(4)), 11),
        "SELECT *, a < ANY (SELECT b FROM loose) FROM keyed",
    ),
    "switch": (
        lambda p: project(
            LOOSE, 3, field(7, field(3, column(0)) + field(1, field(1, field(I32, 1)) + field(2, column(2))))
        ),
        "SELECT CASE a WHEN 1 THEN s END FROM loose",
    ),
    "right join": (lambda p: join(LOOSE, KEYED, equal(p), 4), PAIRS.format("RIGHT")),
    "right anti join": (lambda p: join(LOOSE, KEYED, equal(p), 9), "FROM keyed k ANTI JOIN loose l ON l.a = k.a"),
    "nested loop anti join": (lambda p: join(LOOSE, KEYED, equal(p), 7, kind=18), PAIRS.format("ANTI")),
    "filter after a join": (
        lambda p: join(LOOSE, KEYED, equal(p), 3, more=field(5, p.call("is_null", column(3)))),
        PAIRS.format("LEFT") + " WHERE k.a IS NULL",
    ),
    "single join": (lambda p: join(LOOSE, KEYED, equal(p), 7), PAIRS.format("LEFT")),
    "mark join": (lambda p: join(KEYED, LOOSE, equal(p, 0, 4), 11), "SELECT *, a IN (SELECT b FROM loose) FROM keyed"),
    "hash join": (
        lambda p: over(13, LOOSE, field(3, LOOSE) + field(7, 1) + key_pair(2)),
        "FROM loose x JOIN loose y ON x.b IS NOT DISTINCT FROM y.b",
    ),
    "lateral join": (
        lambda p: over(24, KEYED, field(1, field(5, 9)) + field(3, matching(p, anchored(0, 9))) + field(6, 1)),
        "FROM keyed k JOIN loose l ON l.b = k.a",
    ),
    "exists": (
        lambda p: where(KEYED, subquery(3, field(1, 1) + field(2, matching(p, outer(0))))),
        "FROM keyed k WHERE EXISTS (FROM loose WHERE b = k.a)",
    ),
    "scalar, two steps out": (
        lambda p: project(
            KEYED,
            3,
            subquery(
                1,
                field(
                    1,
                    over(
                        4,
                        where(KEYED, subquery(3, field(1, 1) + field(2, matching(p, outer(0, 2))))),
                        field(4, p.measure("count")),
                    ),
                ),
            ),
        ),
        "SELECT (SELECT COUNT(*) FROM keyed WHERE EXISTS (FROM loose WHERE b = k.a)) FROM keyed k",
    ),
    "in": (
        lambda p: where(KEYED, subquery(2, field(1, column(0), column(1)) + field(2, read("loose", a=I32, b=I32)))),
        "FROM keyed k WHERE EXISTS (FROM loose WHERE a = k.a AND b = k.b)",
    ),
    "all": (
        lambda p: where(
            KEYED, subquery(4, field(1, 2) + field(2, 6) + field(3, column(0)) + field(4, read("keyed", b=I32)))
        ),
        "FROM keyed WHERE a >= ALL (SELECT b FROM keyed)",
    ),
    "except all": (lambda p: field(8, field(2, LOOSE, KEYED) + field(3, 7)), "FROM loose EXCEPT ALL FROM keyed"),
    "window relation": (
        lambda p: over(
            17,
            KEYED,
            field(3, p.window_function("rank"), p.window_function("sum", column(0))) + field(5, sort_key(column(1))),
        ),
        "SELECT *, RANK() OVER (ORDER BY b), SUM(a) OVER () FROM keyed",
    ),
    "exchange": (lambda p: over(15, KEYED, field(3, 4) + field(8, b"")), "FROM keyed"),
    "an optimization": (lambda p: read("keyed", field(10, field(1, field(1, "some.Hint")))), "FROM keyed"),
}


@pytest.mark.parametrize("version", [{}, NEW], ids=["uris", "urns"])
@pytest.mark.parametrize("name", FORMS)
def test_plans_of_other_producers_give_the_rows_of_their_sql(database, name, version):
    make, sql = FORMS[name]
    plan = Plan(**version)
    answer = rewritten(plan.whole(make(plan)))
    assert "sql" in answer, answer
    expected = database.as_written(sql)
    assert expected
    assert same_rows(expected, database.as_rewritten(answer))


def test_a_fetch_without_a_count_keeps_none_in_old_versions_and_all_in_new(database):
    rows = [database.as_rewritten(rewritten(Plan(**version).whole(over(3, KEYED, b"")))) for version in ({}, NEW)]
    assert [len(each) for each in rows] == [0, len(database.as_written("FROM keyed"))]


def refer(ordinal):
    return field(21, field(1, ordinal))


def nested(depth):
    rel = KEYED
    for _ in range(depth):
        rel = over(3, rel, field(4, -1))
    return rel


REFUSED = {
    "the Substrait function frobnicate": lambda p: p.whole(where(LOOSE, p.call("frobnicate", column(0)))),
    "add with overflow = SATURATE": lambda p: p.whole(
        project(LOOSE, 3, p.call("add", column(0), column(1), overflow="SATURATE"))
    ),
    "count in a phase other than": lambda p: p.whole(over(4, LOOSE, field(4, p.measure("count", phase=1)))),
    "the extension relation some.Rel": lambda p: p.whole(over(9, LOOSE, field(3, field(1, "some.Rel")))),
    "the Substrait enhancement some.Change": lambda p: p.whole(
        read("loose", field(10, field(2, field(1, "some.Change"))))
    ),
    "field 40 of Substrait's FilterRel": lambda p: p.whole(over(2, LOOSE, field(3, equal(p, 0, 1)) + field(40, 1))),
    "field 9 of Substrait's ExchangeRel": lambda p: p.whole(over(15, LOOSE, field(9, b""))),
    "local files": lambda p: p.whole(read("loose", field(6, b""))),
    "has a column c, and the catalog's has not": lambda p: p.whole(read("loose", c=I32)),
    "is VARCHAR in the plan, and INTEGER in the catalog": lambda p: p.whole(read("loose", a=STRING)),
    "field 3, which is not there": lambda p: p.whole(project(LOOSE, 3, column(3))),
    "to no query around it": lambda p: p.whole(project(LOOSE, 3, outer(0))),
    "a condition must be BOOLEAN": lambda p: p.whole(where(LOOSE, column(2))),
    "form a cycle": lambda p: p.whole(refer(0), [over(3, refer(1), b""), refer(0)]),
    "to no relation": lambda p: p.whole(refer(7)),
    "cut short": lambda p: p.whole(LOOSE)[:-3],
    "no root relation": lambda p: b"",
    "as JSON": lambda p: b'{"relations": []}',
    "too deeply": lambda p: p.whole(nested(20_000)),
    "larger than 64 MB": lambda p: bytes(2**26 + 1),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_their_cause(message):
    assert message in rewritten(REFUSED[message](Plan()))["error"]["message"]


def test_a_standard_name_of_another_extension_is_not_taken_for_the_standard_function():
    plan = Plan(file="https://example.org/mine.yaml")
    error = rewritten(plan.whole(where(LOOSE, equal(plan, 0, 1))))["error"]
    assert "equal of https://example.org/mine.yaml" in error["message"]


def test_references_that_double_at_each_step_are_not_unfolded():
    unions = [KEYED] + [field(8, field(2, refer(step), refer(step)) + field(3, 6)) for step in range(60)]
    assert "sql" in rewritten(Plan().whole(refer(60), unions))


@pytest.mark.parametrize("join_type", [7, 11], ids=["single", "mark"])
def test_nested_joins_that_become_subqueries_are_not_unfolded(join_type):
    plan, rel = Plan(), KEYED
    for _ in range(20):
        rel = join(KEYED, rel, equal(plan), join_type, more=emit(0, 1, 3))
    assert len(rewritten(plan.whole(rel))["sql"]) < 100_000


def test_a_table_that_the_catalog_lacks_comes_from_the_plan(database):
    sql = "SELECT s, COUNT(DISTINCT b) AS n FROM keyed JOIN trips ON a = id WHERE fare > 1 GROUP BY s"
    plan = written(sql).stdout
    assert same_rows(database.as_written(sql), database.as_rewritten(rewritten(plan, catalog=[])))
    staged = json.loads(run("plan", "--from", "substrait", "--set", "useApproximateFunction=true", stdin=plan).stdout)
    assert staged["approximateFunctionApplied"]
    assert staged["memory"]["bounded"]
    assert [(each["name"], each["type"]) for each in staged["resultSchema"]] == [("s", "VARCHAR"), ("n", "BIGINT")]
    assert b"Exchange hash" in run("explain", "--from", "substrait", stdin=plan).stdout


def test_a_stored_plan_is_still_read(database):
    answer = rewritten((ROOT / "tests/formats/plan-1.substrait").read_bytes())
    assert same_rows(
        database.as_written((ROOT / "tests/formats/plan-1.substrait.sql").read_text()), database.as_rewritten(answer)
    )


def declared_functions(plan):
    files = {fields_in(file, 1)[0]: fields_in(file, 2)[0].decode() for file in fields_in(plan, 8)}
    functions = [each for extension in fields_in(plan, 2) for each in fields_in(extension, 3)]
    return {(files[fields_in(each, 4)[0]], fields_in(each, 3)[0].decode()) for each in functions}


def test_the_extension_file_has_every_function_of_tufas_that_a_plan_names():
    plans = [done.stdout for done in map(written, QUERIES) if done.returncode == 0]
    own = {name for plan in plans for urn, name in declared_functions(plan) if urn == "extension:tufa:functions"}
    listed = re.findall(r"name: (\w+)", (ROOT / "share/substrait/tufa.yaml").read_text())
    assert len(own) > 5
    assert own <= {f"{name}:any_any" for name in listed}


def test_stages_have_aggregate_phases_and_read_their_inputs_by_name(tmp_path):
    answer = json.loads(written("SELECT s, SUM(a), AVG(b) FROM loose GROUP BY s", "--stages", tmp_path / "new").stdout)
    leaf, final, _ = ((tmp_path / "new" / stage["substrait"]).read_bytes() for stage in answer["stages"])
    assert answer["stages"][1]["inputs"][0]["name"].encode() in final
    for plan, phase in [(leaf, 1), (final, 4)]:
        [root] = fields_in(fields_in(plan, 3)[0], 2)
        [aggregate] = fields_in(fields_in(root, 1)[0], 4)
        assert [fields_in(fields_in(measure, 1)[0], 4) for measure in fields_in(aggregate, 4)] == [[phase]] * 2
        assert declared_functions(plan) == {
            ("extension:io.substrait:functions_arithmetic", "sum:i32" if phase == 1 else "sum:i64"),
            ("extension:tufa:functions", "avg:any_any"),
        }


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--format", "substrait", "-e", "SELECT 1; SELECT 2"], "one query"),
        (["--for", "acero", "-e", "SELECT 1"], "go with --format substrait"),
        (["--from", "substrait", "-e", "SELECT 1"], "takes files"),
    ],
)
def test_misuse_of_the_flags(words, message):
    done = subprocess.run([TUFA, "plan", *words], capture_output=True)
    assert (done.returncode, message.encode() in done.stderr) == (2, True)
