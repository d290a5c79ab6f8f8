"""Catalogs with statistics, from where the data is."""

import duckdb
import pyarrow
import pytest
import tufa

ROWS = """SELECT range::INT AS id, range % 7 AS "Kind's", [range] AS list FROM range(700)"""


def estimate(catalog, sql):
    planner = tufa.Planner(catalog, {"singleNode": True, "includeEstimates": True})
    return planner.plan(sql).to_dict()["stages"][-1]["estimatedRows"]


def from_connection(_folder):
    con = duckdb.connect()
    con.execute(f"CREATE TABLE t AS {ROWS}")
    return tufa.Catalog.from_duckdb(con)


def from_arrow(_folder):
    return tufa.Catalog.from_arrow({"t": duckdb.sql(ROWS).to_arrow_table()})


def from_parquet(folder):
    for half in (0, 1):
        duckdb.sql(f"{ROWS} WHERE range % 2 = {half}").write_parquet(str(folder / f"it's {half}.parquet"))
    return tufa.Catalog.from_parquet({"t": folder})


@pytest.mark.parametrize("source", [from_connection, from_arrow, from_parquet])
def test_types_and_statistics(source, tmp_path):
    catalog = source(tmp_path)
    assert [column.type for column in tufa.Planner(catalog).plan("SELECT * FROM t").result_schema] == [
        "INTEGER",
        "BIGINT",
        "BIGINT ARRAY",
    ]
    assert estimate(catalog, "SELECT id FROM t") == 700
    assert estimate(catalog, """SELECT DISTINCT "Kind's" FROM t""") == pytest.approx(7, abs=1)


def test_keys_schemas_and_views_of_a_connection():
    con = duckdb.connect()
    con.execute("CREATE SCHEMA s; CREATE TABLE s.k (id INT PRIMARY KEY); CREATE VIEW v AS SELECT 1 AS one")
    planner = tufa.Planner(tufa.Catalog.from_duckdb(con))
    assert "Aggregate" not in planner.explain("SELECT DISTINCT id FROM s.k")
    assert planner.plan("SELECT * FROM v").result_schema[0].name == "one"


def test_an_empty_table_and_an_empty_database():
    assert tufa.Catalog.from_duckdb(duckdb.connect()).tables() == []
    empty = pyarrow.table({"a": pyarrow.array([], pyarrow.int8())})
    assert tufa.Catalog.from_arrow({"t": empty}).tables() == [("t", ["a"])]


def test_a_bad_text_changes_nothing():
    catalog = tufa.Catalog("CREATE TABLE t (a INT)")
    with pytest.raises(tufa.Error):
        catalog.add("CREATE TABLE u (a INT); CREATE TABLE (")
    assert catalog.tables() == [("t", ["a"])]
