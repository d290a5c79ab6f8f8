import json
import re
from collections import Counter

import duckdb
import generator
import jsonschema
import pytest
import random_queries
from harness import CATALOG, HERE, LARGE, ROOT, Database, answer_lines, plans, rewrites, same_rows, tufa

QUERIES = [sql.strip() for sql in re.sub(r"--.*", "", (HERE / "queries.sql").read_text()).split(";") if sql.strip()]
SKIPPABLE = [rule["name"] for rule in json.loads(tufa("rules", "--format", "json").stdout) if rule["canBeSkipped"]]
WAYS = ("local", "hash", "broadcast", "random")


def is_sorted(database, sql):
    """Whether the outermost query has an ORDER BY. In queries.sql, each such order is total."""
    (tree,) = database.standard.execute("SELECT json_serialize_sql(?)", [sql]).fetchone()
    modifiers = json.loads(tree)["statements"][0]["node"]["modifiers"]
    return any(modifier["type"] == "ORDER_MODIFIER" for modifier in modifiers)


def both_ways(database, sql, *flags):
    return database.as_rewritten(rewrites([sql], *flags)[0]), database.in_stages(plans([sql], *flags)[0])


@pytest.mark.parametrize("sql", QUERIES)
@pytest.mark.parametrize(
    "flags",
    [
        ["--set", "numWorkers=1"],
        ["--set", "maxBroadcastRows=0"],
        ["--set", "skipPlannerRules=" + ",".join(SKIPPABLE)],
        LARGE,
    ],
    ids=["broadcast", "hash", "no-rules", "large"],
)
def test_same_rows_as_written(database, sql, flags):
    expected = database.as_written(sql)
    for actual in both_ways(database, sql, *flags):
        assert same_rows(expected, actual, ordered=is_sorted(database, sql)), actual


@pytest.mark.parametrize("flags", [[], LARGE], ids=["no-statistics", "large"])
def test_same_rows_on_a_single_node(flags):
    node = Database(single_node=True)
    for sql, plan in zip(QUERIES, plans(QUERIES, "--set", "singleNode=true", *flags), strict=True):
        assert not any(stage["parallel"] for stage in plan["stages"]), sql
        assert not re.search('"mode": "(LEAF|FINAL)"', json.dumps(plan)), sql
        assert same_rows(node.as_written(sql), node.in_stages(plan), ordered=is_sorted(node, sql)), sql


@pytest.mark.parametrize("direction", ["ASC", "DESC"])
def test_same_order_as_written_when_sorted_by_every_column(database, direction):
    queries = []
    for sql, plan in zip(QUERIES, plans(QUERIES), strict=True):
        keys = ", ".join(f"{ordinal + 1} {direction}" for ordinal in range(len(plan["resultSchema"])))
        names = ", ".join(f"c{ordinal}" for ordinal in range(len(plan["resultSchema"])))
        queries.append(f"SELECT * FROM ({sql}) unsorted ({names}) ORDER BY {keys}")
    for sql, rewrite, plan in zip(queries, rewrites(queries), plans(queries), strict=True):
        expected = database.as_written(sql)
        assert database.as_rewritten(rewrite) == expected, sql
        assert database.in_stages(plan) == expected, sql


# DuckDB lacks these, or departs from the standard, so the rows are worked out here.
@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        (
            "SELECT k.a, t.n FROM keyed k, LATERAL (SELECT COUNT(*) AS n FROM loose l WHERE l.a = k.a + 3 GROUP BY ROLLUP (l.s)) t WHERE k.a < 2",
            [(0, 0), (1, 1), (1, 1)],
        ),
        (
            "SELECT k.a, c.a FROM keyed k LEFT JOIN copied c ON c.a = k.a AND EXISTS (SELECT 1 FROM loose l WHERE l.a = k.a AND l.b = c.b) WHERE k.a < 3",
            [(0, None), (1, 1), (2, None)],
        ),
        (
            "SELECT x, y FROM (VALUES (1), (2)) l (x) FULL JOIN (VALUES (2), (3)) r (y) ON x = y AND y IN (SELECT a FROM keyed)",
            [(1, None), (2, 2), (None, 3)],
        ),
        (
            "SELECT (1, NULL) = (1, 2), (1, NULL) = (2, 2), (1, NULL) < (2, 0), (NULL, NULL) IS NULL, (1, NULL) IS NOT NULL",
            [(None, False, True, True, False)],
        ),
        (
            "SELECT a, (a, s) IN (SELECT a, s FROM copied) FROM keyed",
            [(0, False), (1, None), (2, None), (3, False), (5, False)],
        ),
        ("SELECT a FROM keyed WHERE (a, b) = (SELECT 3, 4)", [(3,)]),
        ("SELECT * FROM (VALUES (1, 2)) l (x, k) JOIN (VALUES (2, 3)) r (k, y) USING (k)", [(2, 1, 3)]),
        ("SELECT CAST(city AS VARCHAR(2)) FROM trips WHERE id = 1", [("Os",)]),
        (
            "SELECT x'00fF' = x'00ff', INTERVAL '1 02:30' DAY TO MINUTE = INTERVAL '1 day 150 minutes', INTERVAL '4' HOUR / 2 = INTERVAL 2 HOURS",
            [(True, True, True)],
        ),
        ("SELECT x, y FROM UNNEST(ARRAY[1, 2], ARRAY['p']) AS u (x, y)", [(1, "p"), (2, None)]),
        (
            "SELECT PERCENTILE(x, 50), PERCENTILE(x, 0), PERCENTILE100(x), PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY x), PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY x) FROM (VALUES (1), (2), (3), (4), (NULL)) v (x)",
            [(3, 1, 4, 2, 2.5)],
        ),
        (
            "SELECT PERCENTILE(id, 50), PERCENTILEMV(stops, 50), DISTINCTCOUNT(city), DISTINCTCOUNTMV(stops), COUNTMV(stops) FROM trips",
            [(4, 2, 3, 5, 7)],
        ),
        ("SELECT PERCENTILE(a, 50), DISTINCTCOUNT(a) FROM vacant", [(None, 0)]),
        (
            "SELECT DATETRUNC('day', millis), DATETRUNC('MONTH', millis / 1000, 'SECONDS', 'Asia/Tokyo', 'HOURS') FROM trips WHERE id = 1",
            [(1706659200000, 474087)],
        ),
        (
            "SELECT DATETIMECONVERT(millis, '1:MILLISECONDS:EPOCH', '5:MINUTES:EPOCH', '15:MINUTES'), DATETIMECONVERT(millis, '1:MILLISECONDS:EPOCH', '1:DAYS:SIMPLE_DATE_FORMAT:yyyy-MM-dd', 'DAYS|1') FROM trips WHERE id = 3",
            [(5697318, "2024-02-29")],
        ),
        (
            "SELECT TIMECONVERT(millis, 'MILLISECONDS', 'DAYS'), toEpochHours(millis), toEpochMinutesRounded(millis, 10), toEpochDaysBucket(millis, 7), fromEpochDays(2) FROM trips WHERE id = 2",
            [(19782, 474776, 28486570, 2826, 172800000)],
        ),
        (
            "SELECT toDateTime(millis, 'HH:mm ''$1'''), fromDateTime('2024-02-29', 'yyyy-MM-dd'), fromDateTime('x', 'yyyy', 'UTC', 5) FROM trips WHERE id = 2",
            [("08:15 $1", 1709164800000, 5)],
        ),
        (
            "SELECT timestampAdd(DAY, 1, millis) - millis, timestampDiff('hour', millis, millis + 7199999), MINUTE(DATEBIN('20m', started, TIMESTAMP '2024-01-01 00:05:00')) FROM trips WHERE id = 3",
            [(86400000, 1, 25)],
        ),
        ("SELECT now() - ago('PT1H30M'), CURRENT_DATE <= CURRENT_TIMESTAMP", [(5400000, True)]),
    ],
)
def test_known_rows(database, sql, rows):
    for actual in both_ways(database, sql):
        assert same_rows(rows, actual), actual


def test_every_rule_is_tried_on_rows():
    trace = tufa("explain", "--trace", *CATALOG, *LARGE, "-", stdin=";".join(QUERIES)).stdout
    elsewhere = [
        "AnswerFromCube",
        "AnswerFromView",
        "FilterBelowPolicy",
        "FilterBelowCustom",
        "DropJoinByForeignKey",
        "PushIntoConnectors",
    ]
    assert [rule for rule in SKIPPABLE if rule not in trace] == elsewhere, (
        "test_cubes.py, test_views.py, test_foreign_keys.py and tests/extensions try those"
    )


@pytest.mark.parametrize(
    "hint",
    [
        *(f"joinOptions(left_distribution_type='{a}', right_distribution_type='{b}')" for a in WAYS for b in WAYS),
        *(f"joinOptions(join_strategy='{way}')" for way in ("hash", "lookup", "dynamic_broadcast")),
        "joinOptions(is_colocated_by_join_keys='true', append_distinct_to_semi_join_project='true')",
        "aggOptions(is_partitioned_by_group_by_keys='true', is_leaf_return_final_result='true')",
        "aggOptions(is_skip_leaf_stage_group_by='true', is_enable_group_trim='true')",
        "windowOptions(is_partitioned_by_window_keys='true'), setOpOptions(is_colocated_by_set_op_keys='true')",
    ],
)
def test_no_hint_changes_the_rows(database, hint):
    queries = [
        *(f"SELECT HINT l.a, r.s FROM loose l {how} JOIN spread r ON l.b = r.b" for how in ("", "LEFT", "FULL")),
        "SELECT HINT a FROM copied WHERE a IN (SELECT b FROM loose)",
        "SELECT HINT s, COUNT(DISTINCT a), RANK() OVER (PARTITION BY COUNT(*) ORDER BY s) FROM loose GROUP BY s",
        "SELECT HINT a FROM loose INTERSECT SELECT b FROM keyed",
    ]
    for sql, plan in zip(queries, plans([sql.replace("HINT", f"/*+ {hint} */") for sql in queries]), strict=True):
        assert same_rows(database.as_written(sql.replace("HINT", "")), database.in_stages(plan)), sql


def test_a_scalar_subquery_with_two_rows_fails_when_run(database):
    sql = "SELECT (SELECT p.b FROM spread p WHERE p.a = k.a) FROM keyed k"
    for run, answer in [(database.as_rewritten, rewrites([sql])[0]), (database.in_stages, plans([sql])[0])]:
        with pytest.raises(duckdb.Error, match="more than one row"):
            run(answer)


def test_a_volatile_value_is_drawn_once(database):
    sql = "WITH r AS (SELECT a, RANDOM() AS x FROM copied) SELECT COUNT(*) FROM r p, r q, keyed WHERE p.x = q.x"
    assert both_ways(database, sql) == ([(20,)], [(20,)])


def test_parameters_take_their_values(database):
    answer = rewrites(["SELECT a FROM keyed WHERE b > $1 AND s IN ($2, 'w') ORDER BY a LIMIT $1"])[0]
    assert database.plain.execute(answer["sql"], [2, "y"]).fetchall() == [(3,), (5,)]


def test_the_approximate_rewrite_keeps_the_result(database):
    on = ["--set", "use.approximate.function=true"]
    assert [plan["resultSchema"] for plan in plans(QUERIES, *on)] == [plan["resultSchema"] for plan in plans(QUERIES)]
    sql = "SELECT s, COUNT(DISTINCT a) FILTER (WHERE b > 0), PERCENTILE(b, 50) FROM spread GROUP BY ROLLUP (s)"
    assert same_rows(database.as_rewritten(rewrites([sql], *on)[0]), database.as_rewritten(rewrites([sql])[0]))


def test_plans_follow_the_json_schema():
    validator = jsonschema.Draft202012Validator(json.loads((ROOT / "docs" / "plan.schema.json").read_text()))
    special = "SET timeoutMs = 5; SET maxAggregationBytes = 9; SET useApproximateFunction = true; SELECT /*+ x */ PERCENTILE(a, 5) FROM loose WHERE b = ?"
    for plan in plans([*QUERIES, special], "--set", "approximate.function.percentile.params=threshold=5"):
        validator.validate(plan)
    validator.validate(json.loads((ROOT / "tests" / "formats" / "plan-1-extensions.json").read_text()))


def test_random_queries():
    verdicts = list(random_queries.check(range(1000)))
    assert [case for case in verdicts if case[1] not in random_queries.HARMLESS] == []
    assert Counter(word for _, word, _ in verdicts)[random_queries.RIGHT] > 950


def test_cached_plans_equal_fresh_ones_on_random_queries():
    stream = [
        generator.with_other_literals(generator.query(seed).sql, variant) for seed in range(400) for variant in range(5)
    ]
    cache = ["--set", "query.plan.cache.enabled=true"]
    for words in (["plan", "--sql", "duckdb"], ["rewrite", "--format", "json"]):
        assert answer_lines(words + cache, stream) == answer_lines(words, stream)
    cached = tufa("explain", *CATALOG, *cache, "--metrics", "-", stdin=";".join(stream))
    assert cached.stdout == tufa("explain", *CATALOG, "-", stdin=";".join(stream)).stdout
    assert json.loads(cached.stderr.splitlines()[-1])["QUERY_PLAN_CACHE_HIT"] > 400
