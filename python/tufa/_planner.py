from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from tufa import _native
from tufa._catalog import Catalog
from tufa._native import Builder, Policy, Relation
from tufa._plan import Plan, Prepared
from tufa._sql import Path

Settings = Mapping[str, str | bool | int | float]


class Diagnostic(NamedTuple):
    severity: str
    code: str
    message: str
    hint: str
    file: str
    line: int
    column: int


def _diagnostic_of(text: str) -> Diagnostic:
    [(severity, detail)] = json.loads(text).items()
    texts = (detail.get(field, "") for field in ("code", "message", "hint", "file"))
    return Diagnostic._make([severity, *texts, detail["line"], detail["column"]])


def _as_texts(settings: Settings | None) -> list[tuple[str, str]]:
    return [(key, str(value)) for key, value in (settings or {}).items()]


def _parsed(text: str) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(text)
    return fields


class Planner:
    """Plans queries over one catalog under one set of settings. Threads can share it, and it releases the GIL."""

    def __init__(
        self,
        catalog: Catalog | None = None,
        settings: Settings | None = None,
        *,
        policies: Callable[[str, Sequence[str]], Policy | None] | None = None,
    ) -> None:
        """`policies` is given a user and a table's path, in lower case. None shows the whole table."""
        provider = policies and (lambda user, table: policies(user, table) or Policy())
        self._native = _native.Planner(catalog or Catalog(), _as_texts(settings), provider)
        self._for_dialects: dict[str, Planner] = {}

    def with_settings(self, settings: Settings) -> Planner:
        """Another planner, with these settings over this one's."""
        other = Planner()
        other._native = self._native.with_settings(_as_texts(settings))
        return other

    def plan(
        self,
        query: str | bytes | Relation,
        *,
        user: str = "",
        search_path: Sequence[str] = (),
        timeout: float | None = None,
    ) -> Plan:
        """Takes SQL, a Substrait plan, or what a builder has made. The timeout is in seconds."""
        if isinstance(query, bytes):
            query = self.builder(user=user, search_path=search_path, timeout=timeout).substrait(query)
        elif not isinstance(query, str) and (user or search_path or timeout is not None):
            raise TypeError("a relation has the user, the search path and the timeout of its builder")
        if isinstance(query, str):
            native = self._native.plan(query, _native.Context(user, search_path, timeout))
        else:
            native = self._native.plan_relation(query)
        return Plan(
            native, lambda: self.explain(query, format="html", estimates=True, user=user, search_path=search_path)
        )

    def rewrite(self, sql: str, dialect: str, *, user: str = "", search_path: Sequence[str] = ()) -> str:
        """The optimized query as SQL for another engine."""
        if dialect not in self._for_dialects:
            self._for_dialects[dialect] = self.with_settings({"sql.target": dialect})
        return self._for_dialects[dialect].plan(sql, user=user, search_path=search_path).to_sql(dialect)

    def explain(
        self,
        query: str | Relation,
        *,
        format: str = "text",
        phase: str = "",
        estimates: bool = False,
        user: str = "",
        search_path: Sequence[str] = (),
    ) -> str:
        """The format is text, dot or html. With a phase, such as BIND or JOIN_ORDER, it stops after that."""
        if isinstance(query, str):
            return self._native.explain(query, format, phase, estimates, _native.Context(user, search_path, None))
        return self._native.explain_relation(query, format, phase, estimates)

    def prepare(self, sql: str, *, user: str = "", search_path: Sequence[str] = ()) -> Prepared:
        return Prepared(self._native.prepare(sql, _native.Context(user, search_path, None)))

    def builder(self, *, user: str = "", search_path: Sequence[str] = (), timeout: float | None = None) -> Builder:
        return self._native.builder(_native.Context(user, search_path, timeout))

    def lineage(self, sql: str) -> dict[str, Any]:
        """What the statement reads, and each column's sources."""
        return _parsed(self._native.lineage(sql))

    def template(self, sql: str) -> str:
        """The query with its literals masked, as the plan cache and the query log have it."""
        return self._native.template(sql)

    def check(self, *paths: Path) -> list[Diagnostic]:
        """The errors and warnings of files, and of the *.sql in folders."""
        return list(map(_diagnostic_of, self._native.check_paths([os.fspath(path) for path in paths])))

    def check_text(self, script: str) -> list[Diagnostic]:
        return list(map(_diagnostic_of, self._native.check_text(script)))

    def design_cube(
        self, sql: str, *, writer: str, readers: Sequence[str] = (), sketches: Sequence[str] = ()
    ) -> dict[str, Any]:
        """For CREATE MATERIALIZED VIEW: the statements that build it, and its part of a catalog. By default the writer reads it."""
        return _parsed(self._native.design_cube(sql, writer, readers or [writer], sketches))

    def propose_cubes(
        self, queries: Iterable[str], *, writer: str = "spark", readers: Sequence[str] = (), most: int = 5
    ) -> dict[str, Any]:
        return _parsed(self._native.propose_cubes(list(queries), writer, readers or [writer], most))

    @property
    def meters(self) -> dict[str, int]:
        return self._native.meters()
