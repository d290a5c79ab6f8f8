from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from tufa import _native
from tufa._sql import ParquetSource, Path, listed, patterns_of, quoted

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

IN_CURRENT_DATABASE = "WHERE database_name = current_database() AND NOT internal"


class Catalog(_native.Catalog):
    """Tables, views, their statistics, and the engine's functions. A planner keeps it as it was when the planner was made."""

    def __init__(self, *texts: str) -> None:
        """Each is DDL, or JSON if it starts with a brace."""
        super().__init__()
        for text in texts:
            self.add(text)

    @classmethod
    def load(cls, *paths: Path) -> Self:
        catalog = cls()
        for path in paths:
            catalog.add_path(os.fspath(path))
        return catalog

    @classmethod
    def from_duckdb(cls, connection: DuckDBPyConnection, *, statistics: bool = True) -> Self:
        """The tables of its current database, with their keys. Each view, temporary ones too, counts as a table."""
        tables = connection.execute(
            f"SELECT sql FROM duckdb_tables() {IN_CURRENT_DATABASE} ORDER BY table_oid"
        ).fetchall()
        ddl = [sql for (sql,) in tables]
        views = "SELECT schema_name, view_name FROM duckdb_views() WHERE database_name IN (current_database(), 'temp') AND NOT internal"
        for schema, view in connection.execute(views).fetchall():
            name = quoted(view) if schema == "main" else f"{quoted(schema)}.{quoted(view)}"
            columns = connection.execute(f"DESCRIBE {name}").fetchall()
            ddl.append(f"CREATE TABLE {name} ({', '.join(f'{quoted(column[0])} {column[1]}' for column in columns)});")
        catalog = cls("\n".join(ddl))
        for query in catalog.analyze_queries() if statistics and ddl else []:
            catalog.add("\n".join(facts for (facts,) in connection.execute(query).fetchall()))
        return catalog

    @classmethod
    def from_arrow(cls, tables: Mapping[str, Any], *, statistics: bool = True) -> Self:
        """Arrow tables, or data frames, by name. It needs the duckdb package."""
        import duckdb

        with duckdb.connect() as connection:
            for name, table in tables.items():
                connection.register(name, table)
            return cls.from_duckdb(connection, statistics=statistics)

    @classmethod
    def from_parquet(cls, tables: Mapping[str, ParquetSource], *, statistics: bool = True) -> Self:
        """For each table a file, a pattern or a folder, or a list of them. It needs the duckdb package."""
        import duckdb

        with duckdb.connect() as connection:
            for name, source in tables.items():
                connection.execute(f"CREATE VIEW {quoted(name)} AS FROM read_parquet({listed(patterns_of(source))})")
            return cls.from_duckdb(connection, statistics=statistics)
