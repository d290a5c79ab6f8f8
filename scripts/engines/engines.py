"""Starts Spark, Trino or PostgreSQL on loopback, in a temporary folder, and runs SQL on it.

    with start("trino") as engine:
        engine.load(duckdb_connection, "orders")
        rows = engine.run("SELECT count(*) FROM orders")

Run it with the Python of an environment made from environment.yml in this folder.
"""

import datetime
import os
import re
import secrets
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import duckdb

Row = tuple[Any, ...]
LOOPBACK = "127.0.0.1"
PREFIX = Path(sys.prefix)
JAVA_HOME = PREFIX / "lib" / "jvm"
# A run is too short for the optimizing compiler to repay the core that it takes.
JAVA_FLAGS = ["-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=512m", "-XX:+UseSerialGC", "-Duser.timezone=UTC"]
SECONDS_TO_START = 300


class EngineError(Exception):
    """The engine rejected a statement, or failed while running it."""


def quoted(name: str, mark: str = '"') -> str:
    return mark + name.replace(mark, mark * 2) + mark


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


class Engine(ABC):
    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self.folder = folder
        self.cleanup = cleanup

    @abstractmethod
    def run(self, sql: str) -> list[Row]:
        """The rows of one statement. Raises EngineError."""

    @abstractmethod
    def load(self, source: duckdb.DuckDBPyConnection, table: str) -> None:
        """Copies a table from DuckDB, in place of any of that name."""

    def _export(self, source: duckdb.DuckDBPyConnection, table: str) -> Path:
        """A new folder that holds the table as Parquet."""
        place = Path(tempfile.mkdtemp(dir=self.folder))
        source.table(quoted(table)).write_parquet(str(place / "rows.parquet"))
        return place

    def _columns(self, source: duckdb.DuckDBPyConnection, table: str, spell: Callable[[str], str]) -> str:
        described = source.execute(f"DESCRIBE {quoted(table)}").fetchall()
        return ", ".join(f"{quoted(name)} {spell(type_name)}" for name, type_name, *_ in described)

    def _require_plain_columns(self, source: duckdb.DuckDBPyConnection, table: str, lacking: str) -> None:
        """For types that would arrive as other values, and not as an error."""
        for name, type_name, *_ in source.execute(f"DESCRIBE {quoted(table)}").fetchall():
            if re.search(lacking, type_name):
                raise EngineError(f"{table}.{name} is of type {type_name}")

    def _serve(self, command: list[str], ready: str, stop: signal.Signals, user: str | None = None) -> None:
        """Starts a server, and waits for `ready` in its log."""
        log = self.folder / "server.log"
        with log.open("w") as output:
            server = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output, user=user)
        self.cleanup.callback(server.wait)
        self.cleanup.callback(server.send_signal, stop)
        deadline = time.monotonic() + SECONDS_TO_START
        while ready not in log.read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.2)


class Spark(Engine):
    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        from pyspark.sql import SparkSession

        super().__init__(folder, cleanup)
        os.environ.update(JAVA_HOME=str(JAVA_HOME), SPARK_LOCAL_IP=LOOPBACK, PYSPARK_PYTHON=sys.executable)
        # None of these changes what SQL means.
        settings = {
            "spark.master": "local[1]",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.driver.memory": "3g",
            "spark.driver.extraJavaOptions": " ".join(JAVA_FLAGS),
            "spark.local.dir": str(folder),
            "spark.sql.warehouse.dir": str(folder / "warehouse"),
            "spark.sql.shuffle.partitions": "2",
        }
        self.session = SparkSession.builder.config(map=settings).getOrCreate()
        cleanup.callback(self.session.stop)

    def run(self, sql: str) -> list[Row]:
        from py4j.protocol import Py4JJavaError
        from pyspark.errors import PySparkException

        try:
            return [tuple(row) for row in self.session.sql(sql).collect()]
        except (PySparkException, Py4JJavaError, ValueError, OverflowError) as error:
            raise EngineError(str(error)) from error

    def load(self, source: duckdb.DuckDBPyConnection, table: str) -> None:
        self._require_plain_columns(source, table, "INTERVAL|TIME$|UUID|HUGEINT|UBIGINT|TIMESTAMP_NS|UNION|BIT")
        place = self._export(source, table)
        self.run(f"CREATE OR REPLACE TEMPORARY VIEW {quoted(table, '`')} USING parquet OPTIONS (path '{place}')")


class Trino(Engine):
    """Tables live in the memory connector. The Hive connector only reads the files that fill them."""

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        import trino

        super().__init__(folder, cleanup)
        home, port = PREFIX / "opt" / "trino-server", free_port()
        (folder / "plugin").mkdir()
        for plugin in ("memory", "hive"):
            (folder / "plugin" / plugin).symlink_to(home / "plugin" / plugin)
        (folder / "etc" / "catalog").mkdir(parents=True)
        files: dict[str, dict[str, object]] = {
            "config": {
                "coordinator": "true",
                "node.environment": "test",
                "node.bind-ip": LOOPBACK,
                "node.internal-address": LOOPBACK,
                "http-server.http.port": port,
                "http-server.log.enabled": "false",
                "discovery.uri": f"http://{LOOPBACK}:{port}",
                "web-ui.enabled": "false",
                "plugin.dir": "plugin",
            },
            "catalog/memory": {"connector.name": "memory", "memory.max-data-per-node": "1GB"},
            "catalog/files": {
                "connector.name": "hive",
                "hive.metastore": "file",
                "hive.metastore.catalog.dir": (folder / "metastore").as_uri(),
                "hive.timestamp-precision": "MICROSECONDS",
                "hive.security": "allow-all",
            },
        }
        for name, properties in files.items():
            (folder / "etc" / f"{name}.properties").write_text("".join(f"{k}={v}\n" for k, v in properties.items()))
        java = [str(JAVA_HOME / "bin" / "java"), "-Xmx4G", *JAVA_FLAGS, "-cp", f"{home}/lib/*"]
        self._serve(
            [*java, "-Dconfig=etc/config.properties", "io.trino.server.TrinoServer"], "SERVER STARTED", signal.SIGKILL
        )
        self.connection = trino.dbapi.connect(
            LOOPBACK, port, "tufa", catalog="memory", schema="default", timezone="UTC"
        )
        self.run("CREATE SCHEMA files.staged")
        self._wait_for_worker()

    def _wait_for_worker(self) -> None:
        """The server takes queries a little before its worker has announced itself."""
        deadline = time.monotonic() + SECONDS_TO_START
        self.run("CREATE TABLE files.staged.probe (one INTEGER)")
        while True:
            try:
                self.run("INSERT INTO files.staged.probe VALUES (1)")
                self.run("SELECT one FROM files.staged.probe")
                return
            except EngineError as error:
                if (
                    "No nodes available" not in str(error)
                    and "No worker nodes" not in str(error)
                    or time.monotonic() > deadline
                ):
                    raise
                time.sleep(0.5)

    def run(self, sql: str) -> list[Row]:
        from trino.exceptions import TrinoDataError, TrinoQueryError

        try:
            return [tuple(row) for row in self.connection.cursor().execute(sql).fetchall()]
        except TrinoQueryError as error:
            raise EngineError(error.message) from error
        except TrinoDataError as error:
            raise EngineError(f"Python cannot hold the result: {error}") from error

    def load(self, source: duckdb.DuckDBPyConnection, table: str) -> None:
        def spell(name: str) -> str:
            if name.endswith("[]"):
                return f"ARRAY({spell(name[:-2])})"
            return {"FLOAT": "REAL", "BLOB": "VARBINARY", "TIMESTAMP": "TIMESTAMP(6)"}.get(name, name)

        place = self._export(source, table)
        self.run("DROP TABLE IF EXISTS files.staged.rows")
        self.run(
            f"CREATE TABLE files.staged.rows ({self._columns(source, table, spell)}) "
            f"WITH (format = 'PARQUET', external_location = '{place.as_uri()}')"
        )
        self.run(f"DROP TABLE IF EXISTS {quoted(table)}")
        self.run(f"CREATE TABLE {quoted(table)} AS SELECT * FROM files.staged.rows")
        self.run("DROP TABLE files.staged.rows")


class Postgres(Engine):
    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        import psycopg

        super().__init__(folder, cleanup)
        port, password = free_port(), secrets.token_hex()
        (folder / "password").write_text(password)
        # PostgreSQL does not run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        # As in most installations, text does not sort by its bytes.
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"]
        access = ["--username=tufa", "--pwfile=password", "--auth=scram-sha-256"]
        programs = Path(os.environ.get("TUFA_POSTGRES_BIN", PREFIX / "bin"))
        initdb = [str(programs / "initdb"), "--no-sync", *locale, *access, "data"]
        subprocess.run(initdb, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)
        server = [str(programs / "postgres"), "-D", "data", "-F", "-h", LOOPBACK, "-p", str(port), "-k", ""]
        self._serve([*server, "--statement_timeout=120s"], "ready to accept connections", signal.SIGQUIT, user)
        self.connection = cleanup.enter_context(
            psycopg.connect(
                host=LOOPBACK, port=port, user="tufa", password=password, dbname="postgres", autocommit=True
            )
        )

        class IntervalLoader(psycopg.adapt.Loader):  # type: ignore[misc]
            """A month has 30 days, as it has in DuckDB's Python values."""

            format = psycopg.pq.Format.BINARY

            def load(self, data: bytes) -> datetime.timedelta:
                micros, days, months = struct.unpack("!qii", data)
                return datetime.timedelta(days=30 * months + days, microseconds=micros)

        self.connection.adapters.register_loader("interval", IntervalLoader)

    def run(self, sql: str) -> list[Row]:
        import psycopg

        try:
            # As text, a REAL has fewer digits than its value.
            cursor = self.connection.execute(sql, binary=True)
            return list(cursor.fetchall()) if cursor.description else []
        except psycopg.Error as error:
            raise EngineError(str(error)) from error

    def load(self, source: duckdb.DuckDBPyConnection, table: str) -> None:
        import psycopg

        self._require_plain_columns(source, table, r"\]\[")

        def spell(name: str) -> str:
            if name.endswith("[]"):
                return spell(name[:-2]) + "[]"
            return {"FLOAT": "REAL", "DOUBLE": "FLOAT8", "BLOB": "BYTEA", "TINYINT": "SMALLINT"}.get(name, name)

        self.run(f"DROP TABLE IF EXISTS {quoted(table)}")
        # The suites' DDL has such names without quotes.
        declared = re.sub(r'"\w+"', lambda name: name[0].lower(), self._columns(source, table, spell))
        self.run(f"CREATE TABLE {quoted(table)} ({declared})")
        # As text, since Python's intervals have no months.
        columns = [
            f"CAST({quoted(name)} AS VARCHAR)" if type_name == "INTERVAL" else quoted(name)
            for name, type_name, *_ in source.execute(f"DESCRIBE {quoted(table)}").fetchall()
        ]
        try:
            with self.connection.cursor().copy(f"COPY {quoted(table)} FROM STDIN") as copy:
                for row in source.execute(f"SELECT {', '.join(columns)} FROM {quoted(table)}").fetchall():
                    copy.write_row(row)
        except psycopg.Error as error:
            raise EngineError(str(error)) from error
        self.run(f"ANALYZE {quoted(table)}")


def start_clickhouse(folder: Path, cleanup: ExitStack) -> Engine:
    from clickhouse import ClickHouse  # Here, since it imports this module.

    return ClickHouse(folder, cleanup)


ENGINES: dict[str, Callable[[Path, ExitStack], Engine]] = {"spark": Spark, "trino": Trino, "postgres": Postgres}
ENGINES["clickhouse"] = start_clickhouse


@contextmanager
def start(name: str) -> Iterator[Engine]:
    """The engine, which stops when the block ends, and takes its files with it."""
    with tempfile.TemporaryDirectory(prefix=f"tufa-{name}-") as folder, ExitStack() as cleanup:
        yield ENGINES[name](Path(folder), cleanup)
