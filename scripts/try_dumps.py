"""Runs the histories of tests/catalogs on real servers, and compares what tufa makes of them and of their dumps.

    python scripts/try_dumps.py POSTGRESQL_PREFIX MYSQL_PREFIX

The prefixes have conda-forge's postgresql 18, and its mysql-server and mysql-client. Each server listens only on a
socket in a temporary folder. Every table and view must have the server's columns, and no fact that the server lacks.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
TUFA = os.environ.get("TUFA", str(ROOT / "build/tufa"))
# Neither server runs as root.
SERVER_USER = "nobody" if os.geteuid() == 0 else None

# Each gives a column's table and name, whether no row that a query reads can have NULL there, and whether it is a key.
POSTGRES_COLUMNS = """
SELECT n.nspname || '.' || c.relname, a.attname,
  (c.relkind IN ('v', 'm') OR a.attnotnull AND NOT EXISTS (SELECT FROM pg_constraint k
     WHERE k.conrelid = c.oid AND k.contype = 'n' AND k.conkey = ARRAY[a.attnum] AND (NOT k.convalidated OR k.connoinherit)))::int,
  (c.relkind IN ('v', 'm') OR (c.relkind = 'p' OR NOT c.relhassubclass) AND EXISTS (SELECT FROM pg_index i
     WHERE i.indrelid = c.oid AND i.indisunique AND i.indimmediate AND i.indpred IS NULL AND i.indkey::text = a.attnum::text))::int
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid
WHERE c.relkind IN ('r', 'p', 'v', 'm') AND n.nspname IN ('public', 'sales', 'old') AND a.attnum > 0 AND NOT a.attisdropped
ORDER BY c.oid, a.attnum"""
MYSQL_COLUMNS = """
SELECT table_name, column_name, is_nullable = 'NO' OR table_type = 'VIEW', column_key IN ('PRI', 'UNI') OR table_type = 'VIEW'
FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
WHERE table_schema = 'shop' AND extra NOT LIKE '%INVISIBLE%' ORDER BY table_name, ordinal_position"""


@dataclass
class Column:
    name: str
    not_null: bool
    is_key: bool


def output_of(*words: object, given: str = "", user: str | None = None) -> str:
    done = subprocess.run(
        [str(word) for word in words], input=given, capture_output=True, text=True, user=user, cwd="/", check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, words))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


@contextmanager
def server(words: list[object], socket: Path) -> Iterator[None]:
    with subprocess.Popen(
        [str(word) for word in words], user=SERVER_USER, cwd="/", stderr=subprocess.DEVNULL
    ) as process:
        try:
            deadline = time.monotonic() + 120
            while not socket.exists():
                if time.monotonic() > deadline or process.poll() is not None:
                    raise SystemExit(f"{words[0]} did not start")
                time.sleep(0.2)
            time.sleep(2)
            yield
        finally:
            process.terminate()


def tables_in(rows: str) -> dict[str, list[Column]]:
    tables: dict[str, list[Column]] = {}
    for table, name, not_null, is_key in (row.split("\t") for row in rows.splitlines()):
        tables.setdefault(table, []).append(Column(name, not_null == "1", is_key == "1"))
    return tables


def compare(title: str, ddl: str, tables: dict[str, list[Column]], folder: Path, dialect: str) -> int:
    """Prints each difference, and returns their number."""
    (folder / "catalog.sql").write_text(ddl, encoding="utf-8")
    tufa = [TUFA, "plan", "--catalog", folder / "catalog.sql", "--set", f"sql.dialect={dialect}", "-e"]
    faults, facts = [], 0
    for table, columns in tables.items():
        schema = json.loads(output_of(*tufa, f"SELECT * FROM {table}"))["resultSchema"]
        if [each["name"] for each in schema] != [column.name for column in columns]:
            faults.append(f"{table} has the columns {[each['name'] for each in schema]}")
            continue
        for column, planned in zip(columns, schema, strict=True):
            if planned["nullable"]:
                continue
            is_key = '"Aggregate"' not in output_of(*tufa, f"SELECT DISTINCT {column.name} FROM {table}")
            facts += 1 + is_key
            if not column.not_null or (is_key and not column.is_key):
                faults.append(f"{table}.{column.name} has a false fact")
    print(f"{title}: {len(tables)} tables and views, {facts} facts trusted, {len(faults)} faults", *faults, sep="\n  ")
    return len(faults)


def try_postgres(programs: Path, folder: Path) -> int:
    history = (ROOT / "tests/catalogs/postgres_history.sql").read_text(encoding="utf-8")
    output_of(programs / "initdb", "-D", folder / "pg", "-U", "tufa", "-E", "UTF8", "--no-sync", user=SERVER_USER)
    with server([programs / "postgres", "-D", folder / "pg", "-k", folder, "-h", ""], folder / ".s.PGSQL.5432"):
        login = ["-h", folder, "-U", "tufa", "-d", "postgres"]
        output_of(programs / "psql", *login, given=history)
        tables = tables_in(output_of(programs / "psql", *login, "-At", "-F", "\t", "-c", POSTGRES_COLUMNS))
        texts = {"the history": history}
        for flags in ("--schema-only", "--clean", "--clean --if-exists --create --inserts"):
            texts[f"pg_dump {flags}"] = output_of(programs / "pg_dump", *login, *flags.split())
    return sum(compare(title, text, tables, folder, "postgres") for title, text in texts.items())


def try_mysql(programs: Path, folder: Path) -> int:
    history = (ROOT / "tests/catalogs/mysql_history.sql").read_text(encoding="utf-8")
    mysqld: list[object] = [programs / "mysqld", "--no-defaults", f"--datadir={folder / 'my'}"]
    output_of(*mysqld, "--initialize-insecure", user=SERVER_USER)
    with server([*mysqld, f"--socket={folder / 'socket'}", "--skip-networking", "--mysqlx=OFF"], folder / "socket"):
        login = ["--no-defaults", f"--socket={folder / 'socket'}", "--user=root"]
        output_of(programs / "mysql", *login, given=history)
        tables = tables_in(output_of(programs / "mysql", *login, "-N", "-e", MYSQL_COLUMNS))
        texts = {"the history": history}
        for flags in ("--no-data shop", "--routines --events --databases shop", "--all-databases"):
            texts[f"mysqldump {flags}"] = output_of(programs / "mysqldump", *login, *flags.split())
    return sum(compare(title, text, tables, folder, "standard") for title, text in texts.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("postgres", type=Path)
    parser.add_argument("mysql", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        faults = try_postgres(args.postgres.resolve() / "bin", folder) + try_mysql(args.mysql.resolve() / "bin", folder)
    raise SystemExit(1 if faults else 0)


if __name__ == "__main__":
    main()
