"""Stages on worker processes, over loopback."""

import json
import os
import signal

import duckdb
import pytest
import tufa
import tufa.dask
from distributed import Client, WorkerPlugin

TABLES = {
    "visits": """SELECT range AS id, (range * 7919) % 20011 AS visitor, CASE WHEN range % 11 > 0 THEN range % 5 END::INT AS site,
                 (range % 997 / 100)::DECIMAL(6, 2) AS spent, DATE '2025-01-01' + (range % 9)::INT AS day FROM range(60000)""",
    "sites": "SELECT range::SMALLINT AS site, 'site ' || range AS name FROM range(6)",
}
JOINED = (
    "SELECT name, COUNT(id), SUM(spent), COUNT(DISTINCT visitor) FROM sites LEFT JOIN visits USING (site) GROUP BY name"
)
QUERIES = [
    JOINED,
    "SELECT site, day, COUNT(*) FROM visits GROUP BY ROLLUP (site, day)",
    "SELECT id, RANK() OVER (PARTITION BY site ORDER BY visitor) FROM visits ORDER BY id LIMIT 20",
    "WITH v AS (SELECT visitor, COUNT(*) AS n FROM visits GROUP BY 1) SELECT COUNT(*) FROM v WHERE n = (SELECT MAX(n) FROM v)",
    "SELECT site FROM sites EXCEPT SELECT site FROM visits",
    "SELECT COUNT(*), MAX(day) FROM visits WHERE visitor < 0",
]
LAYOUTS = [
    {},
    {"visits": {"partitionedBy": ["site"]}, "sites": {"partitionedBy": ["site"]}},
    {"sites": {"replicated": True}},
]


@pytest.fixture(scope="module")
def client():
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as client:
        yield client


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for name, sql in TABLES.items():
        duckdb.sql(sql).write_parquet(str(folder / f"{name}.parquet"), row_group_size=8192)
    return {name: folder / f"{name}.parquet" for name in TABLES}


def rows_of(result):
    return sorted(zip(*(column.to_pylist() for column in result.table.columns), strict=True), key=repr)


def expected(sql):
    with duckdb.connect() as con:
        for name, rows in TABLES.items():
            con.execute(f"CREATE VIEW {name} AS {rows}")
        return sorted(con.execute(sql).fetchall(), key=repr)


@pytest.mark.parametrize("layout", LAYOUTS, ids=["anywhere", "partitioned", "replicated"])
@pytest.mark.parametrize("sql", QUERIES)
def test_rows_are_right_in_the_layout_of_the_plan(client, files, sql, layout):
    catalog = tufa.Catalog.from_parquet(files)
    catalog.add(json.dumps({"tables": layout}))
    plan = tufa.Planner(catalog).plan(sql)
    assert rows_of(tufa.dask.run(plan, files, client=client, partitions=3)) == expected(sql)


def test_it_starts_a_cluster_of_its_own(files):
    plan = tufa.Planner(tufa.Catalog.from_parquet(files)).plan("SELECT COUNT(*) AS n FROM visits")
    assert tufa.dask.run(plan, files).table.to_pylist() == [{"n": 60000}]


def test_every_task_has_the_same_moment(client, files):
    plan = tufa.Planner(tufa.Catalog.from_parquet(files)).plan(
        "SELECT COUNT(DISTINCT GREATEST(NOW(), day)) FROM visits"
    )
    assert rows_of(tufa.dask.run(plan, files, client=client, partitions=3)) == [(1,)]


def test_the_result_has_the_types_and_the_order_of_the_plan(client, files):
    plan = tufa.Planner(tufa.Catalog.from_parquet(files)).plan(
        "SELECT SUM(site) AS n, id AS n FROM visits GROUP BY id ORDER BY id DESC"
    )
    table = tufa.dask.run(plan, files, client=client).table
    assert [str(field.type) for field in table.schema] == ["int64", "int64"]
    assert table.column(1).to_pylist() == list(reversed(range(60000)))


@pytest.mark.parametrize(
    "contents",
    [
        {"1.parquet": "SELECT range AS a, range + 100 AS file_row_number FROM range(10)"},
        {"a[1].parquet": "FROM range(5)", "a1.parquet": "FROM range(100, 105)", "empty.parquet": "FROM range(0)"},
        {f"k={key}/1.parquet": "FROM range(4)" for key in ("2020-1-3", "0x10", "other", "5", "6")},
    ],
    ids=["a column like DuckDB's own", "names like patterns", "folders with keys"],
)
def test_files_are_read_as_one_table(client, tmp_path, contents):
    for name, sql in contents.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        duckdb.sql(sql).write_parquet(str(tmp_path / name))
    plan = tufa.Planner(tufa.Catalog.from_parquet({"t": tmp_path})).plan("SELECT * FROM t")
    whole = duckdb.sql(f"FROM '{tmp_path}/**/*.parquet'").fetchall()
    assert rows_of(tufa.dask.run(plan, {"t": tmp_path}, client=client, partitions=3)) == sorted(whole, key=repr)


def test_the_guard_rail(client, files):
    sql = "SELECT COUNT(DISTINCT visitor), COUNT(DISTINCT id) FROM visits"
    planner = tufa.Planner(tufa.Catalog.from_parquet(files), {"maxAggregationBytes": 120_000})
    with pytest.raises(tufa.Error, match="MEMORY"):
        tufa.dask.run(planner.plan(sql), files, client=client)
    sketches = {"useApproximateFunction": True, "approximate.function.distinct.count.params": "threshold=1000"}
    plan = planner.with_settings(sketches).plan(sql)
    result = tufa.dask.run(plan, files, client=client)
    assert rows_of(result) == [(pytest.approx(20011, rel=0.05), pytest.approx(60000, rel=0.05))]
    assert 0 < result.peak_state_bytes <= plan.memory_bound <= 120_000


def test_what_cannot_run_is_refused_by_name(client, files):
    planner = tufa.Planner(tufa.Catalog.from_parquet(files))
    with pytest.raises(tufa.Error, match="no files are given for sites"):
        tufa.dask.run(planner.plan(JOINED), {"visits": files["visits"]}, client=client)
    with pytest.raises(tufa.Error, match="writes"):
        tufa.dask.run(planner.plan("INSERT INTO sites SELECT * FROM sites"), files, client=client)


def test_a_killed_worker_changes_no_row(client, files, tmp_path):
    mark = str(tmp_path / "killed")

    class DieOnce(WorkerPlugin):
        """The first worker to finish a stage dies with its rows."""

        def transition(self, key, start, finish, **details):
            if finish == "memory" and str(key[0]).startswith("send") and not os.path.exists(mark):
                open(mark, "w").close()
                os.kill(os.getpid(), signal.SIGKILL)

    client.register_plugin(DieOnce(), name="die once")
    plan = tufa.Planner(tufa.Catalog.from_parquet(files)).plan(JOINED)
    assert rows_of(tufa.dask.submit(plan, files, client, partitions=4).result(timeout=120)) == expected(JOINED)
    assert os.path.exists(mark)
