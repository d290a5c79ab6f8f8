import json
import os
import pty
import re
import subprocess

import duckdb
import pytest
from harness import CATALOG, HERE, ROOT, Database, answer_lines, comparable, same_rows, tufa

RUN = os.environ.get("TUFA_RUN", str(ROOT / "build" / "tufa-run"))
QUERIES = [sql.strip() for sql in re.sub(r"--.*", "", (HERE / "queries.sql").read_text()).split(";") if sql.strip()]
EVENTS = "CREATE TABLE events (g INTEGER, k INTEGER, u BIGINT, s VARCHAR, y VARBINARY, x DOUBLE, d DECIMAL(18,3), xs INTEGER[]);"
EVENTS += (
    "CREATE TABLE pages (g INTEGER, url VARCHAR(2000), body VARCHAR, bytes VARBINARY, tags VARCHAR[], code VARCHAR(2));"
)
GUARD = """SET useApproximateFunction = true; SET "approximate.function.distinct.count.params" = 'threshold=1000';
SET "approximate.function.percentile.params" = 'threshold=1000';"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's data")
    (folder / "events.sql").write_text(EVENTS)
    with duckdb.connect(folder / "data.db") as con:
        con.execute((HERE / "schema.sql").read_text() + (HERE / "data.sql").read_text() + EVENTS)
        # Group 0 is large, and the others are small.
        con.execute("""INSERT INTO events SELECT if(i % 10 = 0, i // 10 % 20 + 1, 0), i, i * 3, 'v' || i // 2, encode('b' || i),
            hash(i) % 100000 / 10, 123456789012345 + i / 8::DECIMAL, [i % 7, NULL, i] FROM range(60000) t (i)""")
        # DuckDB lets `code` pass its declared length.
        con.execute("""INSERT INTO pages SELECT i % 2, repeat('Ⱥ', 1990) || i, repeat('b', 3000) || i,
            encode(repeat('b', 3000) || i), [repeat('t', 3000) || i], repeat('c', 3000) || i FROM range(300) t (i)""")
    return folder


def run(files, plans, *flags, workers=3):
    words = [RUN, "--database", files / "data.db", "--workers", str(workers), *flags]
    return subprocess.run(words, input="\n".join(plans), capture_output=True, text=True, timeout=300)


def plan_events(files, queries, *flags):
    return answer_lines(["plan", "--sql", "duckdb", *flags], queries, ["--catalog", str(files / "events.sql")])


def on_events(files, *queries, workers=3):
    plans = plan_events(files, queries)
    answers = map(json.loads, run(files, plans, workers=workers).stdout.splitlines())
    return [
        answer | {"bound": json.loads(plan).get("memory", {}).get("bytes")}
        for plan, answer in zip(plans, answers, strict=True)
    ]


def as_json_would(value):
    if isinstance(value, tuple):
        return tuple(map(as_json_would, value))
    return value if value is None or isinstance(value, (int, float)) else str(value).removesuffix(" 00:00:00")


def test_exact_plans_give_duckdbs_rows(files):
    database = Database()
    lines = run(files, answer_lines(["plan", "--sql", "duckdb"], QUERIES)).stdout.splitlines()
    for sql, line in zip(QUERIES, lines, strict=True):
        expected = [as_json_would(row) for row in database.as_written(sql)]
        if (
            not any("timedelta" in repr(row) or "b'" in repr(row) for row in database.as_written(sql))
            and "ROW" not in sql
        ):
            actual = [as_json_would(comparable(row)) for row in json.loads(line).get("rows", [line])]
            assert same_rows(expected, actual, ordered="\nORDER BY" in sql), (sql, actual)


@pytest.mark.parametrize("workers", [1, 3])
def test_small_groups_are_exact_and_large_ones_close(files, workers):
    counts = "COUNT(DISTINCT u), DISTINCTCOUNT(s), COUNT(DISTINCT y), DISTINCTCOUNTMV(xs), COUNT(DISTINCT x) FILTER (WHERE k > 9)"
    sql = f"SELECT {counts}, PERCENTILE(x, 50), PERCENTILE99(k), PERCENTILEMV(xs, 90), PERCENTILE(d, 29)::VARCHAR FROM events GROUP BY g ORDER BY g"
    exact, guarded = on_events(files, sql, GUARD + sql, workers=workers)
    with duckdb.connect(files / "data.db", read_only=True) as con:
        rewritten = tufa("rewrite", "--catalog", files / "events.sql", "-e", sql).stdout
        assert exact["rows"] == [list(row) for row in con.execute(rewritten).fetchall()]
    assert guarded["rows"][1:] == exact["rows"][1:]
    assert guarded["rows"][0][:8] == pytest.approx(exact["rows"][0][:8], rel=0.05)
    assert 0 < guarded["peakStateBytes"] < exact["peakStateBytes"] / 3


@pytest.mark.parametrize(
    "call", ["COUNT(DISTINCT u)", "PERCENTILE(x, 50)", "APPROX_COUNT_DISTINCT(s)", "APPROX_PERCENTILE(x, 0.5)"]
)
def test_the_peak_is_within_the_bound_of_one_group(files, call):
    some, none = on_events(
        files, f"{GUARD} SELECT {call} FROM events", f"{GUARD} SELECT {call} FROM events WHERE k < 0"
    )
    assert some["bound"] / 20 < some["peakStateBytes"] <= some["bound"] / 2
    assert none["rows"] == [[0 if "COUNT" in call else None]]


def test_limits_fail_one_query_and_not_the_next(files):
    top = "SELECT k, APPROX_COUNT_DISTINCT(u) AS n FROM events GROUP BY k ORDER BY n DESC, k LIMIT 1"
    budget, groups, fine = on_events(
        files, f"SET maxAggregationBytes = 500000; {top}", f"SET numGroupsLimit = 1000; {top}", top
    )
    assert budget["error"]["code"] == "MEMORY_BUDGET_EXCEEDED"
    assert re.search("APPROX_COUNT_DISTINCT in the Aggregate of stage 2 .* 500000 bytes", budget["error"]["message"])
    assert "raise maxAggregationBytes" in budget["error"]["hint"]
    assert groups["error"]["code"] == "GROUPS_LIMIT_EXCEEDED"
    assert fine["rows"] == [[0, 1]]


@pytest.mark.parametrize(
    "select",
    [
        "COUNT(DISTINCT body) FROM pages",
        "COUNT(DISTINCT bytes) FROM pages",
        "DISTINCTCOUNTMV(tags) FROM pages",
        "MIN(body) FROM pages",
        "MAX(bytes) FROM pages GROUP BY g",
        "COUNT(*) FROM pages GROUP BY body",
        "COUNT(*) FROM pages GROUP BY g, tags",
    ],
)
def test_a_value_of_unknown_length_is_held_to_max_value_bytes(files, select):
    refused, raised = on_events(files, f"{GUARD} SELECT {select}", f"SET maxValueBytes = 3100; {GUARD} SELECT {select}")
    assert refused["error"]["code"] == "LIMIT_EXCEEDED"
    assert "raise maxValueBytes" in refused["error"]["hint"]
    assert raised["peakStateBytes"] <= raised["bound"]


def test_long_values_pass_where_they_are_counted_or_not_kept(files):
    declared, unbounded, hashed, broken = on_events(
        files,
        f"{GUARD} SELECT COUNT(DISTINCT LOWER(url)), LENGTH(MAX(LOWER(url))) FROM pages",
        "SELECT COUNT(DISTINCT body) FROM pages",
        "SELECT APPROX_COUNT_DISTINCT(body) FROM pages",
        f"{GUARD} SELECT COUNT(DISTINCT code) FROM pages",
    )
    assert (declared["rows"], unbounded["rows"], hashed["rows"]) == ([[300, 1992]], [[300]], [[300]])
    assert 300 * 3 * 1990 < declared["peakStateBytes"] <= declared["bound"]
    assert broken["error"]["code"] == "LIMIT_EXCEEDED"


def test_a_plan_that_states_no_limit_on_values_is_still_held_to_its_bound(files):
    sql = "SELECT DISTINCTCOUNTSMARTHLL(body, 'threshold=300') FROM pages"
    plan = json.loads(plan_events(files, [sql])[0])
    plan["stages"] = json.loads(json.dumps(plan["stages"]).replace("maxValueBytes", "ignored"))
    answer = json.loads(run(files, [json.dumps(plan)], workers=1).stdout)
    assert answer["error"]["code"] == "MEMORY_BUDGET_EXCEEDED"
    assert f"the plan's bound of {plan['memory']['bytes']} bytes" in answer["error"]["message"]


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", "<&-"])
def test_a_stream_that_fails_is_an_error(files, redirection):
    words = ["sh", "-c", f'exec "$@" {redirection}', "sh", RUN, "--database", files / "data.db"]
    done = subprocess.run(words, input=plan_events(files, ["SELECT 1"])[0], capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr[:6]) == (2, "cannot")


def test_what_a_worker_cannot_run_is_refused_by_name(files):
    theta, window, parameter, typo, plain = plan_events(
        files,
        [
            "SELECT DISTINCTCOUNTTHETASKETCH(u) FROM events",
            "SELECT APPROX_COUNT_DISTINCT(u) OVER () FROM events",
            "SELECT k FROM events WHERE k = ?",
            "SELECT nope",
            "SELECT 1",
        ],
    )
    without_sql = tufa("plan", "-e", "SELECT 1").stdout.strip()
    done = run(
        files,
        [theta, window, parameter, typo, plain.replace('"version":1', '"version":2'), without_sql, "SELECT 1", plain],
    )
    *errors, last = done.stdout.splitlines()
    causes = [
        "lack the function DISTINCTCOUNTTHETASKETCH",
        "as a window function",
        "parameters",
        "UNKNOWN_COLUMN",
        "version 2",
        "--sql duckdb",
        "not valid JSON",
    ]
    assert [cause for cause, error in zip(causes, errors, strict=True) if cause not in error] == []
    assert (last, done.returncode) == ('{"rows":[[1]],"peakStateBytes":0}', 1)


def test_plans_as_people_save_them(files):
    plan = plan_events(files, ["SELECT COUNT(*) FROM events"])[0]
    indented = json.dumps(json.loads(plan), indent=2).replace("\n", "\r\n")
    assert run(files, ["\ufeff" + indented, "", plan + "\r"]).stdout == '{"rows":[[60000]],"peakStateBytes":0}\n' * 2


def test_analyze(files):
    sql = f"{GUARD} SELECT g, COUNT(DISTINCT u) FROM events GROUP BY g"
    text = run(files, plan_events(files, [sql], "--estimates"), "--analyze").stdout
    assert re.search(
        r"Stage 2 \(parallel\): 63 rows, estimated \d+; peak state \d+ bytes, bound \d+\n  Aggregate LEAF", text
    )
    assert re.search(r"Exchange hash from stage 2: \d{5} bytes", text)


def test_a_terminal_gets_a_table(files):
    reader, writer = pty.openpty()
    plan = tufa("plan", "--sql", "duckdb", *CATALOG, "-e", "SELECT a, s FROM keyed ORDER BY a LIMIT 2").stdout
    subprocess.run(
        [RUN, "--database", files / "data.db", "--layout", HERE / "layout.json"],
        input=plan.encode(),
        stdout=writer,
        check=True,
    )
    assert os.read(reader, 1000).decode().split()[:8] == ["a", "s", "-", "----", "0", "x", "1", "NULL"]


def test_a_plan_that_states_no_layout_takes_the_flags(files):
    [plan] = answer_lines(["plan", "--sql", "duckdb"], ["SELECT COUNT(*) FROM spread JOIN copied USING (a)"])
    older = re.sub(r',"(replicated":true|partitionedBy":\[[^]]*\])', "", plan)
    assert older != plan
    for lines, flags in [([plan], []), ([older], ["--layout", HERE / "layout.json"])]:
        assert json.loads(run(files, lines, *flags).stdout)["rows"] == [[5]]


def test_a_write_is_refused_by_name(files):
    [answer] = on_events(files, "CREATE TABLE groups AS SELECT g FROM pages")
    assert answer["error"]["code"] == "UNSUPPORTED_BY_WORKERS" and "writes" in answer["error"]["message"]


def test_every_worker_has_the_same_moment(files):
    sql = "SELECT COUNT(DISTINCT CASE WHEN k >= 0 THEN NOW() END) FROM events"
    assert on_events(files, sql)[0]["rows"] == [[1]]


def test_the_page_takes_the_figures_of_a_run(files, tmp_path):
    sql = "SELECT g, COUNT(DISTINCT u) FROM events GROUP BY g"
    assert run(files, plan_events(files, [sql]), "--analyze", "--actuals", tmp_path / "run.json").returncode == 0
    page = tufa(
        "explain", "--format", "html", "--actuals", tmp_path / "run.json", "--catalog", files / "events.sql", "-e", sql
    )
    assert '"actual":{"rows":"21 rows","peak":"0 bytes"}' in page.stdout
