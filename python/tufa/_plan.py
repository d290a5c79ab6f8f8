from __future__ import annotations

import html
import json
from collections.abc import Callable
from typing import Any, NamedTuple

from tufa import _native


class ResultColumn(NamedTuple):
    name: str
    type: str
    nullable: bool


class Plan:
    """A finished physical plan. It is immutable, and safe to share between threads."""

    def __init__(self, native: _native.Plan, draw: Callable[[], str] | None = None) -> None:
        self._native = native
        self._draw = draw

    @property
    def result_schema(self) -> list[ResultColumn]:
        return [ResultColumn(*column) for column in self._native.result_schema()]

    @property
    def memory_bound(self) -> int | None:
        """The most bytes of aggregation state on one worker, or None if there is no bound."""
        return self._native.memory_bound()

    @property
    def approximate_function_applied(self) -> bool:
        return self._native.approximate_function_applied()

    @property
    def warnings(self) -> list[str]:
        return self._native.warnings()

    @property
    def from_cache(self) -> bool:
        return self._native.from_cache()

    def to_json(self, *, stage_sql: bool = False) -> str:
        """With stage_sql, each stage also has its SQL for DuckDB."""
        return self._native.to_json(stage_sql)

    def to_dict(self, *, stage_sql: bool = False) -> dict[str, Any]:
        plan: dict[str, Any] = json.loads(self.to_json(stage_sql=stage_sql))
        return plan

    def to_sql(self, dialect: str) -> str:
        """Planner.rewrite also chooses the rewrites that help that engine."""
        return self._native.to_sql(dialect)

    def to_substrait(self, target: str = "spec") -> bytes:
        return self._native.to_substrait(target)

    def to_substrait_stages(self, target: str = "spec") -> list[bytes]:
        return self._native.to_substrait_stages(target)

    def __repr__(self) -> str:
        return self._native.to_text().rstrip("\n")

    def _repr_html_(self) -> str | None:
        """For notebooks. A frame keeps the page's styles and script apart from the notebook's."""
        if self._draw is None:
            return None
        style = "width: 100%; height: 640px; border: 0"
        return f'<iframe title="Query plan" sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self._draw())}"></iframe>'


class Prepared:
    """A query that waits for the values of its parameters."""

    def __init__(self, native: _native.Prepared) -> None:
        self._native = native

    @property
    def parameters(self) -> list[tuple[str, str]]:
        """The name of each, which is empty unless the query gives one, and its type."""
        return self._native.parameters()

    @property
    def result_schema(self) -> list[ResultColumn]:
        return [ResultColumn(*column) for column in self._native.result_schema()]

    def bind(self, *values: object) -> Plan:
        return Plan(self._native.bind(*values))
