"""What lineage leaves out must not matter to DuckDB, nor be scanned by the plan."""

import random
import re
from collections import Counter

import duckdb
import generator
import pytest
from generator_base import Query
from generator_types import Types
from harness import CATALOG, HERE, NO_OPTIMIZER, STANDARD, TYPES_CATALOG, answers, comparable, quoted

WRITTEN = [sql.strip() for sql in re.sub(r"--.*", "", (HERE / "queries.sql").read_text()).split(";") if sql.strip()]
SEEDS = range(420)


class Disguises:
    """Each table is a view, which shows for each column either its own values or others."""

    def __init__(self, files):
        self.con = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        self.con.execute("".join((HERE / file).read_text() for file in files) + STANDARD + NO_OPTIMIZER)
        self.con.execute("SET TimeZone = 'UTC'")
        listed = "SELECT table_name, list(column_name ORDER BY column_index) FROM duckdb_columns() JOIN duckdb_tables()"
        self.tables = dict(self.con.execute(f"{listed} USING (table_name) GROUP BY 1 ORDER BY 1").fetchall())
        self.shown = {}
        chance = random.Random(1)
        for table, columns in self.tables.items():
            (rows,) = self.con.execute(f"SELECT COUNT(*) FROM {table}").fetchone()
            others = ", ".join(
                f"(SELECT {quoted(column)} FROM {table} WHERE rowid = {chance.choices(range(rows or 1), k=rows)}"
                f"[own.rowid + 1]) AS other_{place}"
                for place, column in enumerate(columns)
            )
            self.con.execute(f"CREATE TABLE both_{table} AS SELECT *, {others} FROM {table} own ORDER BY rowid")
            self.con.execute(f"DROP TABLE {table}")

    def show(self, tables, named, kept):
        """Other tables vanish. Columns that are not named get other names, and those not kept get other values."""
        for table, columns in self.tables.items():
            items = ", ".join(
                f"{quoted(column) if f'{table}.{column}' in kept else f'other_{place}'} AS "
                f"{quoted(column) if f'{table}.{column}' in named else f'hidden_{table}_{place}'}"
                for place, column in enumerate(columns)
            )
            create = f"CREATE OR REPLACE VIEW {table} AS SELECT {items} FROM both_{table}"
            statement = create if table in tables else f"DROP VIEW IF EXISTS {table}"
            if self.shown.get(table) != statement:
                self.con.execute(statement)
            self.shown[table] = statement

    def show_all(self):
        everything = {f"{table}.{column}" for table, columns in self.tables.items() for column in columns}
        self.show(self.tables, everything, everything)

    def rows(self, sql):
        return [comparable(row) for row in self.con.execute(sql).fetchall()]


def scanned(plan):
    nodes = [stage["root"] for stage in plan["stages"]]
    while nodes:
        node = nodes.pop()
        nodes += node["inputs"]
        if node["op"] == "Scan":
            yield ".".join(node["table"])


def names_of(indirect):
    return {each["column"] for each in indirect}


def check(queries, files, catalog):
    """Returns how many result columns were compared."""
    database = Disguises(files)
    database.show_all()
    expected = {}
    for query in queries:
        try:
            expected[query] = database.rows(query.reference)
        except duckdb.Error:
            expected[query] = None
    texts = [query.sql for query in queries]
    lineages = answers(["lineage", "--format", "json"], texts, catalog)
    compared = 0
    for query, lineage, plan in zip(queries, lineages, answers(["plan"], texts, catalog), strict=True):
        if "error" in plan:
            continue
        assert "error" not in lineage, query.sql
        assert set(scanned(plan)) <= set(lineage["tables"]), query.sql
        assert [each["name"] for each in lineage["columns"]] == [each["name"] for each in plan["resultSchema"]]
        for place, column in enumerate(lineage["columns"]):
            kept = set(column["sources"]) | names_of(column["indirect"]) | names_of(lineage["indirect"])
            assert kept <= set(lineage["reads"]), query.sql
            if expected[query] is None:
                continue
            database.show(lineage["tables"], lineage["reads"] + lineage["named"]["excluded"], kept)
            try:
                actual = database.rows(query.reference)
            except (duckdb.ConversionException, duckdb.OutOfRangeException, duckdb.InvalidInputException):
                # Another of the result's columns cannot take its new values.
                assert kept != set(lineage["reads"]), query.sql
                continue
            arranged = list if query.ordered else Counter
            values = [arranged(row[place] for row in rows) for rows in (expected[query], actual)]
            assert values[0] == values[1], f"{column['name']} of {query.sql}"
            compared += 1
    return compared


def test_written_queries():
    queries = [Query(sql) for sql in WRITTEN]
    assert check(queries, ["schema.sql", "data.sql"], CATALOG) > len(queries)


@pytest.mark.parametrize(
    ("is_typed", "files", "catalog"),
    [(False, ["schema.sql", "data.sql"], CATALOG), (True, ["types.sql"], TYPES_CATALOG)],
    ids=["plain", "typed"],
)
def test_random_queries(is_typed, files, catalog):
    queries = [generator.query(seed) for seed in SEEDS if (generator.family(seed) is Types) == is_typed]
    assert check(queries, files, catalog) > len(queries)
