"""Runs a query three ways on DuckDB: as written, as tufa rewrites it, and stage by stage on several workers."""

import datetime
import json
import os
import re
import subprocess
from collections import Counter
from decimal import Decimal
from pathlib import Path

import duckdb

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
TUFA = os.environ.get("TUFA", str(ROOT / "build" / "tufa"))
CATALOG = ["--catalog", str(HERE / "schema.sql"), "--catalog", str(HERE / "layout.json")]
TYPES_CATALOG = ["--catalog", str(HERE / "types.sql")]
LAYOUT = json.loads((HERE / "layout.json").read_text())["tables"]
# Figures that are far from the truth, under which the rules that go by cost fire.
LARGE = ["--catalog", str(HERE / "statistics.json")]
STANDARD = "SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc';"
NO_OPTIMIZER = "PRAGMA disable_optimizer;"


def tufa(*words, stdin=None):
    return subprocess.run([TUFA, *map(str, words)], input=stdin, capture_output=True, text=True, timeout=300)


def answer_lines(words, queries, catalog=CATALOG):
    # They run as one script. After EXPLAIN, the table that one makes is not there for the next.
    queries = [re.sub(r"^(?=CREATE (\w+ ){0,3}TABLE )", "EXPLAIN ", sql) for sql in queries]
    done = tufa(words[0], *catalog, *words[1:], "-", stdin="".join(f"{sql};\n" for sql in queries))
    assert done.returncode in (0, 1), done.stderr
    lines = done.stdout.splitlines()
    assert len(lines) == len(queries)
    return lines


def answers(words, queries, catalog=CATALOG):
    return [json.loads(line) for line in answer_lines([*words, "--set", "validatePlan=true"], queries, catalog)]


def rewrites(queries, *flags):
    return answers(["rewrite", "--dialect", "duckdb", "--format", "json", *flags], queries)


def plans(queries, *flags):
    return answers(["plan", "--sql", "duckdb", *flags], queries)


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def comparable(value):
    if isinstance(value, (float, Decimal)):
        return float(f"{value:.7g}") if value == value else "NaN"
    if type(value) is datetime.date:
        return datetime.datetime.combine(value, datetime.time())
    if isinstance(value, dict):
        return comparable(list(value.values()))
    return tuple(map(comparable, value)) if isinstance(value, (list, tuple)) else value


def exact(value):
    """Like `comparable`, but with every digit."""
    if isinstance(value, (list, tuple)):
        return tuple(map(exact, value))
    return value if isinstance(value, (float, Decimal)) and value == value else comparable(value)


def same_rows(expected, actual, ordered=False):
    return expected == actual if ordered else Counter(expected) == Counter(actual)


class Database:
    def __init__(self, workers=3, optimizer=True, convert=comparable, single_node=False):
        self.workers = workers
        self.convert = convert
        self.standard = self._connect(STANDARD + ("" if optimizer else NO_OPTIMIZER))
        self.plain = self._connect("" if optimizer else NO_OPTIMIZER)
        # A worker runs the plan as it is given.
        self.cluster = self._connect(NO_OPTIMIZER)
        self.tables = dict(
            self.cluster.execute(
                "SELECT name, column_names FROM (SHOW ALL TABLES) WHERE name IN (SELECT table_name FROM duckdb_tables())"
            ).fetchall()
        )
        if not single_node:
            for table in self.tables:
                self._deal(table)

    @staticmethod
    def _connect(settings=""):
        con = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False, "memory_limit": "2GB"})
        con.execute((HERE / "schema.sql").read_text() + (HERE / "data.sql").read_text() + settings)
        return con

    def _deal(self, table):
        """Leaves a table under its own name only if it is replicated, so a stage that is not parallel finds no other."""
        facts = LAYOUT.get(table, {})
        if facts.get("replicated"):
            return
        spread = f"hash({', '.join(facts['partitionedBy'])})" if "partitionedBy" in facts else "rowid"
        for worker in range(self.workers):
            self.cluster.execute(
                f"CREATE TABLE {table}_{worker} AS FROM {table} WHERE {spread} % {self.workers} = {worker}"
            )
        self.cluster.execute(f"DROP TABLE {table}")

    def _rows(self, con, sql):
        return [self.convert(row) for row in con.execute(sql).fetchall()]

    def as_written(self, sql):
        return self._rows(self.standard, sql)

    def as_rewritten(self, answer):
        return self._rows(self.plain, answer["sql"])

    def in_stages(self, plan):
        """One statement, with a table for each stage on each worker."""
        stages = {stage["id"]: stage for stage in plan["stages"]}
        outputs = [
            f"out_{stage['id']}_{place} AS MATERIALIZED ({self._stage_sql(stage, stages, place)})"
            for stage in plan["stages"][:-1]
            for place in self._places(stage)
        ]
        last = plan["stages"][-1]
        assert not last["parallel"]
        tables = outputs + self._inputs(last, stages, "once")
        rows = self._rows(self.cluster, (f"WITH {', '.join(tables)} " if tables else "") + last["sql"])
        for ordinal, column in enumerate(plan["resultSchema"]):
            assert column["nullable"] or all(row[ordinal] is not None for row in rows), f"{column['name']} is NULL"
        return rows

    def _places(self, stage):
        return range(self.workers) if stage["parallel"] else ["once"]

    def _stage_sql(self, stage, stages, place):
        tables = self._inputs(stage, stages, place)
        return (f"WITH {', '.join(tables)} " if tables else "") + stage["sql"]

    def _share(self, table, place, sql):
        """A worker's rows. Columns that the SQL does not name would only cost time."""
        columns = [quoted(column) for column in self.tables[table] if column in sql]
        return f"SELECT {', '.join(columns) or 1} FROM {table}_{place}"

    def _inputs(self, stage, stages, place):
        tables = [
            f"{table} AS NOT MATERIALIZED ({self._share(table, place, stage['sql'])})"
            for table in self.tables
            if stage["parallel"] and quoted(table) in stage["sql"] and not LAYOUT.get(table, {}).get("replicated")
        ]
        for edge in stage["inputs"]:
            producer, distribution = stages[edge["stage"]], edge["distribution"]
            assert (distribution == "singleton") != stage["parallel"]
            senders = [place] if distribution == "local" else reversed(self._places(producer))
            rows = " UNION ALL ".join(f"FROM out_{producer['id']}_{sender}" for sender in senders)
            if distribution in ("hash", "random"):
                keys = [producer["schema"][ordinal] for ordinal in edge.get("keys", [0])]
                values = [f"CAST({quoted(key['name'])} AS {key['type'].replace('VARBINARY', 'BLOB')})" for key in keys]
                salt = ", 7" if distribution == "random" else ""
                rows = f"FROM ({rows}) WHERE hash({', '.join(values)}{salt}) % {self.workers} = {place}"
            tables.append(f"{edge['name']} AS ({rows})")
        return tables


class TypesDatabase(Database):
    """The tables of types.sql. Only the query as written runs in `zone`: tufa's SQL may not depend on the session's."""

    def __init__(self, zone, **options):
        super().__init__(**options)
        self.zone = zone
        self.standard.execute(f"SET TimeZone = '{zone}'")

    @staticmethod
    def _connect(settings=""):
        con = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        con.execute((HERE / "types.sql").read_text() + settings + "SET TimeZone = 'Pacific/Auckland'")
        return con
