"""A PostgreSQL server of a script's own, which listens only on a socket in a temporary folder."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def run(*words: object, stdin: str = "", **options: Any) -> str:
    done = subprocess.run(list(map(str, words)), input=stdin, capture_output=True, text=True, **options)
    if done.returncode != 0:
        raise SystemExit(f"{words[0]} failed: {done.stderr}{done.stdout[:500]}")
    return str(done.stdout)


class Server:
    def __init__(self, programs: Path, folder: Path) -> None:
        self.programs = programs
        self.folder = folder
        self.connection = ["-h", folder, "-p", 5432, "-U", "tufa", "-d", "postgres"]

    def psql(self, sql: str, session: str = "") -> str:
        # No variable of the caller's may lead to another server.
        environment = {"PGOPTIONS": session, "PGCLIENTENCODING": "UTF8"}
        return run(
            self.programs / "psql", *self.connection, "-XAt", "-v", "ON_ERROR_STOP=1", stdin=sql, env=environment
        )


@contextmanager
def private_server(programs: Path) -> Iterator[Server]:
    """`programs` has initdb, pg_ctl and psql."""
    # PostgreSQL does not run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if user:
            shutil.chown(folder, user)
        as_owner: dict[str, Any] = {"user": user, "cwd": folder}
        run(programs / "initdb", "-D", "data", "-U", "tufa", "-E", "UTF8", "--no-locale", "--no-sync", **as_owner)
        control = [programs / "pg_ctl", "-D", "data", "-l", "log"]
        run(*control, "-o", f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off", "start", **as_owner)
        try:
            yield Server(programs, folder)
        finally:
            run(*control, "-m", "immediate", "stop", **as_owner)
