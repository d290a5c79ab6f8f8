"""The package as a user meets it."""

import datetime
import decimal
import html
import importlib.metadata
import json
import pickle
import signal
import subprocess
import sys
import threading

import pytest
import tufa

DDL = "CREATE TABLE t (a INT, b INT, day DATE, note VARCHAR); CREATE TABLE u (a INT PRIMARY KEY, c DOUBLE)"
DISTINCT = "SELECT a, COUNT(DISTINCT b) FROM t GROUP BY a"


@pytest.fixture
def planner():
    return tufa.Planner(tufa.Catalog(DDL))


def test_a_plan_is_the_one_that_the_command_writes(planner, tmp_path):
    (tmp_path / "schema.sql").write_text(DDL)
    written = subprocess.run(
        ["tufa", "plan", "--catalog", tmp_path / "schema.sql", "-"],
        input=DISTINCT,
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(written.stdout) == planner.plan(DISTINCT).to_dict()


def test_an_error_has_its_code_place_and_hint(planner):
    with pytest.raises(tufa.Error) as raised:
        planner.plan("SELECT a,\n  notes FROM t")
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert (error.code, error.line, error.column) == ("UNKNOWN_COLUMN", 2, 3)
        assert "note" in error.hint
        assert "notes" in str(error)


def test_settings_take_python_values_and_leave_the_first_planner_alone(planner):
    bounded = planner.with_settings({"useApproximateFunction": True, "numGroupsLimit": 10}).plan(DISTINCT)
    exact = planner.plan(DISTINCT)
    assert bounded.approximate_function_applied and bounded.memory_bound > 0
    assert not exact.approximate_function_applied and exact.memory_bound is None
    assert bounded.result_schema == exact.result_schema
    with pytest.raises(tufa.Error, match="numGroupLimit"):
        planner.with_settings({"numGroupLimit": 10})


def test_the_cache_serves_new_literals():
    planner = tufa.Planner(tufa.Catalog(DDL), {"query.plan.cache.enabled": True})
    assert not planner.plan("SELECT b FROM t WHERE a = 1").from_cache
    hit = planner.plan("SELECT b FROM t WHERE a = 27")
    assert hit.from_cache and "27" in repr(hit)
    assert planner.meters["QUERY_PLAN_CACHE_HIT"] == 1


def test_explain_stops_after_a_phase(planner):
    assert "Exchange" in planner.explain(DISTINCT)
    assert "Exchange" not in planner.explain(DISTINCT, phase="BIND")
    assert planner.explain(DISTINCT, format="dot").startswith("digraph")
    with pytest.raises(tufa.Error):
        planner.explain(DISTINCT, format="pdf")


@pytest.mark.parametrize("dialect", ["duckdb", "spark", "trino", "postgres", "clickhouse", "druid", "pinot"])
def test_sql_for_each_dialect(planner, dialect):
    assert "GROUP BY" in planner.rewrite("SELECT a, MAX(b) FROM t GROUP BY a", dialect)


def test_substrait_out_and_in(planner):
    single = planner.with_settings({"singleNode": True})
    plan = single.plan("SELECT a, MAX(b) AS most FROM t GROUP BY a")
    assert tufa.Planner().plan(plan.to_substrait()).result_schema == plan.result_schema
    staged = planner.plan(DISTINCT)
    assert len(staged.to_substrait_stages("datafusion")) == len(staged.to_dict()["stages"]) > 1
    with pytest.raises(tufa.Error):
        planner.plan(plan.to_substrait()[:-40])


def test_lineage_and_check(planner, tmp_path):
    assert planner.lineage("SELECT b + 1 AS more FROM t")["columns"][0]["sources"] == ["t.b"]
    (tmp_path / "report.sql").write_bytes(b"\xef\xbb\xbfSELECT a FROM t;\r\nSELECT z FROM t")
    [found] = planner.check(tmp_path)
    assert (found.severity, found.code, found.line) == ("error", "UNKNOWN_COLUMN", 2)
    assert found.file.endswith("report.sql")
    assert planner.check_text("SELECT a FROM t") == []


def test_cubes(planner):
    query = "SELECT a, APPROX_COUNT_DISTINCT(b) AS bs FROM t GROUP BY a"
    assert "hll" in json.dumps(planner.design_cube(f"CREATE MATERIALIZED VIEW by_a AS {query}", writer="spark")).lower()
    statistics = json.dumps({"tables": {"t": {"rows": 10**7, "columns": {"a": {"distinct": 10}}}}})
    assert len(tufa.Planner(tufa.Catalog(DDL, statistics)).propose_cubes([query] * 3)["cubes"]) == 1


def test_the_builder_gives_the_plan_of_the_same_sql(planner):
    build = planner.builder()
    t = build.scan("t")
    kept = build.filter(t, [build.call(">", [t["b"], build.literal(5)])])
    sums = build.aggregate(kept, [("a", t["a"])], [tufa.Call("SUM", [t["b"]], name="total")])
    assert repr(planner.plan(sums)) == repr(planner.plan("SELECT a, SUM(b) AS total FROM t WHERE b > 5 GROUP BY a"))
    with pytest.raises(tufa.Error):
        build.call("+", [t["day"], t["day"]])


def test_a_relation_outlives_its_builder_and_planner():
    relation = tufa.Planner(tufa.Catalog(DDL)).builder().scan("u")
    assert relation.column_names == ["a", "c"]


@pytest.mark.parametrize(
    "sql_type, value, written",
    [
        ("BIGINT", 2**62, str(2**62)),
        ("DECIMAL(5,2)", decimal.Decimal("1.25"), "1.25"),
        ("DATE", datetime.date(2025, 3, 4), "2025-03-04"),
        ("TIMESTAMP", datetime.datetime(2025, 3, 4, 5, 6, 7), "2025-03-04 05:06:07"),
        ("VARCHAR", "it's é", "'it''s é'"),
        ("BOOLEAN", True, "TRUE"),
        ("INTEGER", None, "NULL"),
    ],
)
def test_python_values_are_bound(planner, sql_type, value, written):
    assert written in planner.prepare(f"SELECT CAST(? AS {sql_type}) AS v FROM t").bind(value).to_sql("duckdb")


def test_policies_and_providers_are_python_functions():
    catalog = tufa.Catalog()
    catalog.set_table_provider(lambda path: tufa.Table([tufa.Column("ssn", "VARCHAR")]) if path == ["people"] else None)
    planner = tufa.Planner(
        catalog, policies=lambda user, table: None if user == "root" else tufa.Policy(masks={"ssn": "'hidden'"})
    )
    assert "hidden" in repr(planner.plan("SELECT ssn FROM people", user="guest"))
    assert "hidden" not in repr(planner.plan("SELECT ssn FROM people", user="root"))
    with pytest.raises(tufa.Error, match="UNKNOWN_TABLE"):
        planner.plan("SELECT 1 FROM others")


def test_a_failing_callback_refuses_the_query():
    planner = tufa.Planner(tufa.Catalog(DDL), policies=lambda user, table: {}["no directory"])
    with pytest.raises(tufa.Error, match="no directory"):
        planner.plan("SELECT a FROM t")


def test_a_timeout(planner):
    with pytest.raises(tufa.Error, match="CANCELLED|DEADLINE"):
        planner.plan(DISTINCT, timeout=0)


def test_planning_lets_other_threads_run(planner):
    """With no switch by time, the other thread can only run if plan gives up the GIL."""
    sql = " UNION ALL ".join(f"SELECT a + {n} FROM t" for n in range(300))
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for _ in range(200):
            if not ran:
                planner.plan(sql)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_plan_draws_itself_and_keeps_text_as_text(planner):
    drawn = planner.plan("SELECT '</iframe><script>x</script>' FROM t")._repr_html_()
    assert drawn.count("<") == 2
    assert "<svg" in html.unescape(drawn) and "<script>x" not in html.unescape(drawn)


def test_the_wheel_has_stubs_and_notices():
    files = " ".join(map(str, importlib.metadata.files("tufa")))
    assert "_native.pyi" in files and "py.typed" in files
    for package in ("antlr", "fmt", "nlohmann_json", "cli11", "editline", "nanobind"):
        assert f"licenses/{package}" in files


@pytest.mark.parametrize("fault, message", [("recurses", "RecursionError|stack"), ("answers wrongly", "tufa.Table")])
def test_a_faulty_provider_is_an_error(fault, message):
    catalog = tufa.Catalog()
    catalog.set_table_provider(lambda path: planner.plan("SELECT * FROM z") if fault == "recurses" else 5)
    planner = tufa.Planner(catalog)
    with pytest.raises(tufa.Error, match=message):
        planner.plan("SELECT * FROM z")


def test_an_interrupt_in_a_callback_reaches_the_caller():
    def interrupted(user, table):
        raise KeyboardInterrupt

    # A job in the background starts with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        tufa.Planner(tufa.Catalog(DDL), policies=interrupted).plan("SELECT a FROM t")


def test_values_with_zones(planner):
    assert "ZONE" in planner.builder().literal(datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)).type
    with pytest.raises(tufa.Error, match="zone"):
        planner.builder().literal(datetime.time(1, tzinfo=datetime.UTC))
