"""Each worker's share of a table, as a view over its Parquet files."""

import glob
from collections.abc import Iterator, Mapping
from typing import Any

import duckdb

from tufa import Error
from tufa._sql import ParquetSource, listed, patterns_of, quoted
from tufa.dask._task import hash_of, in_duckdb


def scans_in(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if node["op"] == "Scan":
        yield node
    for each in node["inputs"]:
        yield from scans_in(each)


def all_rows_of(files: list[tuple[str, int]]) -> str:
    """Every task names all the files, since their columns and types are worked out from the whole list."""
    return f"FROM read_parquet({listed([glob.escape(file) for file, _ in files])})"


class Shares:
    def __init__(self, tables: Mapping[str, ParquetSource], count: int) -> None:
        self.patterns = {name.lower(): patterns_of(source) for name, source in tables.items()}
        self.count = count
        self.known_files: dict[str, list[tuple[str, int]]] = {}
        self.known_columns: dict[str, set[str]] = {}

    def files_of(self, path: tuple[str, ...]) -> list[tuple[str, int]]:
        """With the rows of each. They are listed once, so that all tasks see the same."""
        name = ".".join(path).lower()
        if name not in self.patterns:
            raise Error("UNKNOWN_TABLE", f"no files are given for {'.'.join(path)}")
        if name not in self.known_files:
            try:
                with duckdb.connect() as con:
                    sql = f"SELECT file_name, num_rows FROM parquet_file_metadata({listed(self.patterns[name])}) ORDER BY 1"
                    self.known_files[name] = con.execute(sql).fetchall()
            except duckdb.Error as error:
                raise Error("IO_ERROR", str(error)) from error
        return self.known_files[name]

    def range_of(self, files: list[tuple[str, int]], place: int) -> str:
        """An even part of the rows, in the order of the files. DuckDB reads only the row groups that it touches."""
        total = sum(rows for _, rows in files)
        start, end = (total * edge // self.count for edge in (place, place + 1))
        whole = all_rows_of(files)
        if whole not in self.known_columns:
            with duckdb.connect() as con:
                self.known_columns[whole] = {name.lower() for name in con.sql(whole).columns}
        # Stored columns of these names hide the ones that DuckDB adds.
        if self.known_columns[whole] & {"file_index", "file_row_number"}:
            return f"{whole} LIMIT {end - start} OFFSET {start}"
        pieces, entire = [], []
        for index, (_, rows) in enumerate(files):
            if start <= 0 and end >= rows:
                entire.append(index)
            elif start < rows and end > 0:
                pieces.append(f"file_index = {index} AND file_row_number >= {start} AND file_row_number < {end}")
            start, end = start - rows, end - rows
        if entire:
            pieces.append(f"file_index BETWEEN {entire[0]} AND {entire[-1]}")
        return " UNION ALL ".join(f"{whole} WHERE {piece}" for piece in pieces or ["FALSE"])

    def views_for(self, stage: dict[str, Any], place: int) -> list[str]:
        """Statements that give each table of the stage its name, with the plan's types and the plan's layout."""
        scans: dict[tuple[str, ...], list[dict[str, Any]]] = {}
        for scan in scans_in(stage["root"]):
            scans.setdefault(tuple(scan["table"]), []).append(scan)
        statements = []
        for path, same in scans.items():
            layouts = {(scan.get("replicated", False), tuple(scan.get("partitionedBy", []))) for scan in same}
            if len(layouts) > 1:
                raise Error("BAD_PLAN", f"the plan takes {'.'.join(path)} to be laid out in two ways")
            [(is_replicated, keys)] = layouts
            types = {column["name"]: column["type"] for scan in same for column in scan["columns"]}
            files = self.files_of(path)
            rows = all_rows_of(files)
            if stage["parallel"] and keys:
                rows += f" WHERE {hash_of([(key, types.get(key)) for key in keys])} % {self.count} = {place}"
            elif stage["parallel"] and not is_replicated:
                rows = self.range_of(files, place)
            columns = [f"{in_duckdb(name, type_name)} AS {quoted(name)}" for name, type_name in types.items()]
            if len(path) > 2:
                statements.append(f"ATTACH IF NOT EXISTS ':memory:' AS {quoted(path[0])}")
            if len(path) > 1:
                statements.append(f"CREATE SCHEMA IF NOT EXISTS {'.'.join(map(quoted, path[:-1]))}")
            statements.append(
                f"CREATE VIEW {'.'.join(map(quoted, path))} AS SELECT {', '.join(columns) or 1} FROM ({rows})"
            )
        return statements
