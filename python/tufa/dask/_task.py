"""One share of one stage, run in a DuckDB of its own on a worker."""

from __future__ import annotations

import ctypes
import datetime
import functools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow

from tufa import Error
from tufa._sql import quoted

EXTENSION = Path(__file__).with_name("accumulators.duckdb_extension")
# The query runs on the thread that asks for it, where the accumulators find their budget, and joins as it was planned.
CONFIG: dict[str, Any] = {
    "threads": 1,
    "disabled_optimizers": "join_order,build_side_probe_side",
    "allow_unsigned_extensions": True,
}
# Types that DuckDB reads as the plan writes them.
PLAIN_TYPE = r"(BOOLEAN|\w*INT\w*|DECIMAL\S*|REAL|DOUBLE|VARCHAR\S*|VARBINARY|DATE|TIME(STAMP)?|UUID)( ARRAY)*"


def in_duckdb(column: str, type_name: str | None) -> str:
    """The column in the plan's type. A file or DuckDB may hold it in another, which would hash otherwise."""
    if type_name is None or not re.fullmatch(PLAIN_TYPE, type_name):
        return quoted(column)
    return f"CAST({quoted(column)} AS {type_name.replace(' ARRAY', '[]')})"


def hash_of(keys: Sequence[tuple[str, str | None]]) -> str:
    return f"hash({', '.join(in_duckdb(*key) for key in keys)})"


@dataclass(frozen=True)
class Route:
    """How a stage's rows are cut up for a reader."""

    is_split: bool
    keys: tuple[int, ...] = ()  # Without any, rows are dealt out in turn.

    @staticmethod
    def of(edge: dict[str, Any]) -> Route:
        return Route(edge["distribution"] in ("hash", "random"), tuple(edge.get("keys", [])))

    def name_for(self, place: int) -> str:
        return f"{self.keys} to {place}" if self.is_split else "all"

    def names(self, count: int) -> list[str]:
        return [self.name_for(place) for place in range(count if self.is_split else 1)]


@dataclass(frozen=True)
class Task:
    plan: dict[str, Any]  # With only this stage.
    views: list[str]
    routes: list[Route]  # The last stage has none.
    count: int
    seed: float
    now: datetime.datetime  # One for the whole query.


@functools.cache
def accumulators() -> ctypes.CDLL:
    library = ctypes.CDLL(str(EXTENSION))
    for function in (library.tufa_begin_task, library.tufa_end_task):
        function.argtypes, function.restype = [ctypes.c_char_p], ctypes.c_char_p
    return library


def answer_of(text: bytes) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(text)
    if error := answer.get("error"):
        raise Error(error["code"], error["message"], error.get("hint", ""))
    return answer


def receive(con: duckdb.DuckDBPyConnection, name: str, parts: list[tuple[Any, int]]) -> None:
    """As a table and not a view: over a union, DuckDB would keep each group once for each sender."""
    con.register("tufa_received", pyarrow.concat_tables([table for table, _ in parts]))
    con.execute(f"CREATE TEMP TABLE {quoted(name)} AS FROM tufa_received")
    con.unregister("tufa_received")


def send(con: duckdb.DuckDBPyConnection, task: Task, sql: str) -> dict[str, Any]:
    schema = task.plan["stages"][0]["schema"]
    if not task.routes:
        # DuckDB widens some results, such as a sum of counts.
        names = [f"c{position}" for position in range(len(schema))]
        typed = ", ".join(in_duckdb(name, column["type"]) for name, column in zip(names, schema, strict=True))
        return {"result": con.execute(f"SELECT {typed} FROM ({sql}) AS result({', '.join(names)})").to_arrow_table()}
    # Otherwise a UUID would arrive as text, and a HUGEINT as a decimal.
    con.execute(f"SET arrow_lossless_conversion = true; CREATE TEMP TABLE tufa_output AS {sql}")
    parts = {}
    for route in task.routes:
        place_of_row = (
            hash_of([(schema[key]["name"], schema[key]["type"]) for key in route.keys]) if route.keys else "rowid"
        )
        for place, name in enumerate(route.names(task.count)):
            share = f" WHERE {place_of_row} % {task.count} = {place}" if route.is_split else ""
            parts[name] = con.execute(f"FROM tufa_output{share}").to_arrow_table()
    return parts


def run_task(task: Task, received: list[list[tuple[Any, int]]]) -> dict[str, tuple[Any, int]]:
    """Each part is an Arrow table, with the peak of state of all the tasks that it comes from."""
    [stage] = task.plan["stages"]
    sql = answer_of(accumulators().tufa_begin_task(json.dumps(task.plan).encode()))["sql"]
    parts, failure = {}, None
    try:
        with duckdb.connect(config=CONFIG) as con:
            con.load_extension(str(EXTENSION))
            con.execute(f"SET TimeZone = 'UTC'; SELECT setseed({task.seed})")
            con.execute(f"CREATE TEMP MACRO now() AS TIMESTAMPTZ '{task.now.isoformat()}'")
            for statement in task.views:
                con.execute(statement)
            for edge, sent in zip(stage["inputs"], received, strict=True):
                receive(con, edge["name"], sent)
            parts = send(con, task, sql)
    except duckdb.Error as error:
        failure = str(error).encode()
    own_peak = answer_of(accumulators().tufa_end_task(failure))["peakStateBytes"]
    peak = max([own_peak, *(earlier for sent in received for _, earlier in sent)])
    return {name: (table, peak) for name, table in parts.items()}
