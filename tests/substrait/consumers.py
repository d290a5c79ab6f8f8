"""The ways to get a query's rows through Substrait. Each takes its tables from a DuckDB connection."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import datafusion
import duckdb
import pyarrow as pa
import pyarrow.substrait
from datafusion import substrait

ROOT = Path(__file__).parent.parent.parent
TUFA = os.environ.get("TUFA", str(ROOT / "build" / "tufa"))
WORKERS = 3


class Refused(Exception):
    """By tufa, by name."""


class Failed(Exception):
    """In the engine."""


def tufa(*words, stdin=b""):
    done = subprocess.run([TUFA, *map(str, words), "-"], input=stdin, capture_output=True, timeout=300)
    assert done.returncode in (0, 1), done.stderr
    if done.returncode == 1:
        error = json.loads(done.stdout)["error"]
        assert error["code"] != "INTERNAL_ERROR", error
        raise Refused(f"{error['code']}: {error['message']}")
    return done.stdout


def rows_of(table):
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def context_with(tables):
    context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(2))
    for (*schema, name), table in tables.items():
        for part in schema:
            context.sql(f"CREATE SCHEMA IF NOT EXISTS {quoted(part)}")
        batches = table.to_batches() or [pa.RecordBatch.from_pylist([], table.schema)]
        context.register_record_batches(".".join(map(quoted, [*schema, name])), [batches])
    return context


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def run_on_datafusion(context, plan):
    try:
        logical = substrait.Consumer.from_substrait_plan(context, substrait.Serde.deserialize_bytes(plan))
        frame = context.create_dataframe_from_logical_plan(logical)
        batches = frame.collect()
        tables = [pa.Table.from_batches([batch]) for batch in batches] or [frame.schema().empty_table()]
        return pa.concat_tables(tables, promote_options="permissive")
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in Rust is no Exception.
        raise Failed(str(error)) from error


class Consumers:
    def __init__(self, con, flags):
        self.con, self.flags = con, list(flags)
        self.tables = {
            (name,) if schema == "main" else (schema, name): con.execute(
                f"FROM {quoted(schema)}.{quoted(name)}"
            ).to_arrow_table()
            for schema, name in con.execute("SELECT schema_name, table_name FROM duckdb_tables()").fetchall()
        }
        self.context = context_with(self.tables)

    def written(self, sql, target, *flags):
        return tufa("plan", "--format", "substrait", "--for", target, *self.flags, *flags, stdin=sql.encode())

    def datafusion(self, sql):
        return run_on_datafusion(self.context, self.written(sql, "datafusion"))

    def acero(self, sql):
        plan = self.written(sql, "acero")
        try:
            return pyarrow.substrait.run_query(
                plan, table_provider=lambda names, _schema: self.tables[tuple(names)], use_threads=False
            ).read_all()
        except (pa.ArrowException, OSError) as error:
            raise Failed(str(error)) from error

    def stages(self, sql):
        """Each worker is a DataFusion session with a third of each table."""
        with tempfile.TemporaryDirectory() as folder:
            plan = json.loads(self.written(sql, "datafusion", "--stages", folder))
            outputs = {}
            for stage in plan["stages"]:
                binary = (Path(folder) / stage["substrait"]).read_bytes()
                outputs[stage["id"]] = [
                    run_on_datafusion(context_with(self._tables_of(stage, binary, worker, outputs)), binary)
                    for worker in range(WORKERS if stage["parallel"] else 1)
                ]
        return outputs[plan["stages"][-1]["id"]][0]

    def _tables_of(self, stage, binary, worker, outputs):
        tables = {
            path: share(table, range(len(table)), worker)
            for path, table in self.tables.items()
            if stage["parallel"] and path[-1].encode() in binary
        }
        for edge in stage["inputs"]:
            sent, distribution = outputs[edge["stage"]], edge["distribution"]
            rows = sent[worker] if distribution == "local" else pa.concat_tables(sent, promote_options="permissive")
            if distribution == "hash":
                rows = share(rows, map(hash_of, rows_of(rows.select(edge["keys"]))), worker)
            tables[edge["name"],] = share(rows, range(len(rows)), worker) if distribution == "random" else rows
        return tables

    def read(self, plan, *flags):
        """A binary plan's rows, as DuckDB gives them for tufa's SQL."""
        words = ["rewrite", "--from", "substrait", "--dialect", "duckdb", "--format", "json"]
        sql = json.loads(tufa(*words, "--set", "validatePlan=true", *(flags or self.flags), stdin=plan))["sql"]
        try:
            return self.con.execute(sql).fetchall()
        except duckdb.Error as error:
            raise Failed(str(error)) from error

    def round_trip(self, sql):
        plan = self.written(sql, "spec")
        try:
            return self.read(plan)
        except Refused as refusal:
            raise Failed(f"tufa does not read its own plan: {refusal}") from refusal

    def from_datafusion(self, sql):
        try:
            plan = substrait.Serde.serialize_bytes(sql, self.context)
        except Exception as error:
            raise Refused(f"DataFusion writes no plan: {error}") from error
        return self.read(plan)

    def rows(self, way, sql):
        result = getattr(self, way)(sql)
        return rows_of(result) if isinstance(result, pa.Table) else result


def share(table, numbers, worker):
    return table.filter(pa.array([number % WORKERS == worker for number in numbers], pa.bool_()))


def hash_of(key):
    return hash(tuple(value if value == value else None for value in key))
