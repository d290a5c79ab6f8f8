"""ClickHouse inside this process, through the C API of chDB, which is its makers' embedded build.

    npm install --prefix .env-engines chdb@3.4.0

That puts it beside the Python environment. For another place, set TUFA_CHDB to the folder that holds node_modules.
"""

import ctypes
import datetime
import json
import os
import re
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
from engines import PREFIX, Engine, EngineError, Row, quoted

TYPES = {
    "BOOLEAN": "Bool",
    "TINYINT": "Int8",
    "SMALLINT": "Int16",
    "INTEGER": "Int32",
    "BIGINT": "Int64",
    "FLOAT": "Float32",
    "DOUBLE": "Float64",
    "VARCHAR": "String",
    "DATE": "Date32",
    "TIMESTAMP": "DateTime64(6, 'UTC')",
    "TIMESTAMP WITH TIME ZONE": "DateTime64(6, 'UTC')",
}
# None of these changes what SQL means.
SETTINGS = {
    "max_threads": 2,
    "max_execution_time": 60,
    "max_memory_usage": 3 * 10**9,
    "output_format_json_quote_64bit_integers": 0,
    "output_format_json_quote_denormals": 1,
    "output_format_json_quote_decimals": 1,
}


def open_library() -> ctypes.CDLL:
    home = Path(os.environ.get("TUFA_CHDB", PREFIX))
    found = sorted(home.glob("node_modules/@chdb/lib-*/libchdb.so"))
    if not found:
        raise RuntimeError(f"chDB is not in {home}: run npm install --prefix {home} chdb@3.4.0, or set TUFA_CHDB")
    library, handle = ctypes.CDLL(str(found[0])), ctypes.c_void_p
    signatures: dict[str, tuple[Any, list[Any]]] = {
        "chdb_connect": (ctypes.POINTER(handle), [ctypes.c_int, ctypes.POINTER(ctypes.c_char_p)]),
        "chdb_close_conn": (None, [ctypes.POINTER(handle)]),
        "chdb_query_n": (handle, [handle, ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t]),
        "chdb_result_error": (ctypes.c_char_p, [handle]),
        "chdb_result_buffer": (handle, [handle]),
        "chdb_result_length": (ctypes.c_size_t, [handle]),
        "chdb_destroy_query_result": (None, [handle]),
    }
    for name, (result, arguments) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def column_type(name: str, is_nullable: bool) -> str:
    if name.endswith("[]"):
        return f"Array({column_type(name[:-2], True)})"
    if name not in TYPES and not name.startswith("DECIMAL"):
        raise EngineError(f"there is no type for {name}")
    plain = TYPES.get(name, name)
    return f"Nullable({plain})" if is_nullable else plain


def parsed(value: Any, type_name: str) -> Any:
    """A value of the JSON output, as Python has it."""
    if value is None:
        return None
    if wrapper := re.fullmatch(r"(Nullable|LowCardinality|Array)\((.*)\)", type_name):
        return [parsed(item, wrapper[2]) for item in value] if wrapper[1] == "Array" else parsed(value, wrapper[2])
    if type_name.startswith("Date"):
        return datetime.datetime.fromisoformat(value)
    if type_name.startswith("Float"):
        return ctypes.c_float(float(value)).value if type_name == "Float32" else float(value)
    return Decimal(value) if type_name.startswith("Decimal") else value


class ClickHouse(Engine):
    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        super().__init__(folder, cleanup)
        self.library = open_library()
        words = [b"clickhouse", f"--path={folder / 'data'}".encode()]
        self.connection = self.library.chdb_connect(len(words), (ctypes.c_char_p * len(words))(*words))
        if not self.connection:
            raise RuntimeError("chDB did not start")
        cleanup.callback(self.library.chdb_close_conn, self.connection)
        self.run("SET " + ", ".join(f"{name} = {value}" for name, value in SETTINGS.items()))

    def run(self, sql: str) -> list[Row]:
        try:
            lines = [json.loads(line.decode(errors="replace")) for line in self._output(sql).splitlines()]
        except EngineError:
            # What a failed query has written would come out before the rows of the next one.
            self._output("SELECT 1")
            raise
        return [tuple(map(parsed, row, lines[1])) for row in lines[2:]]

    def _output(self, sql: str) -> bytes:
        text, form = sql.encode(), b"JSONCompactEachRowWithNamesAndTypes"
        result = self.library.chdb_query_n(self.connection[0], text, len(text), form, len(form))
        try:
            if error := self.library.chdb_result_error(result):
                raise EngineError(error.decode(errors="replace"))
            return ctypes.string_at(self.library.chdb_result_buffer(result), self.library.chdb_result_length(result))
        finally:
            self.library.chdb_destroy_query_result(result)

    def load(self, source: duckdb.DuckDBPyConnection, table: str) -> None:
        described = source.execute(f"DESCRIBE {quoted(table)}").fetchall()
        # tufa refuses to read an array that may be NULL, so the other columns are of use without it.
        kept = [(quoted(name), kind, null == "YES") for name, kind, null, *_ in described]
        kept = [(name, kind, nullable) for name, kind, nullable in kept if not (nullable and kind.endswith("[]"))]
        for name, kind, _ in kept:
            if kind.startswith(("DATE", "TIMESTAMP")):
                self._require_years(source, table, name)
        columns = ", ".join(f"{name} {column_type(kind, nullable)}" for name, kind, nullable in kept)
        rows = self._export(source, table) / "rows.parquet"
        self.run(f"CREATE OR REPLACE TABLE {quoted(table)} ({columns}) ENGINE = MergeTree ORDER BY ()")
        self.run(f"INSERT INTO {quoted(table)} SELECT {', '.join(name for name, *_ in kept)} FROM file('{rows}')")

    def _require_years(self, source: duckdb.DuckDBPyConnection, table: str, column: str) -> None:
        """Other dates would arrive as other values, and not as an error."""
        is_lost = f"NOT isfinite({column}) OR year({column}) NOT BETWEEN 1900 AND 2299"
        if source.execute(f"SELECT 1 FROM {quoted(table)} WHERE {is_lost} LIMIT 1").fetchall():
            raise EngineError(f"{table}.{column} has a date outside the years 1900 to 2299")
