"""Runs a plan on a Dask cluster, over Parquet files. It needs the packages distributed, duckdb and pyarrow."""

from __future__ import annotations

import datetime
import random
import uuid
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from operator import getitem
from typing import Any

from distributed import Client, Future

from tufa import Error, Plan
from tufa._sql import ParquetSource
from tufa.dask._shares import Shares
from tufa.dask._task import Route, Task, run_task

__all__ = ["Result", "Run", "run", "submit"]


@dataclass(frozen=True)
class Result:
    table: Any  # A pyarrow.Table.
    peak_state_bytes: int  # The most that accumulators held in any task.


@dataclass(frozen=True)
class Run:
    """A plan on its way through the cluster."""

    future: Future[Any]
    column_names: list[str]

    def result(self, timeout: float | None = None) -> Result:
        table, peak = self.future.result(timeout)
        return Result(table.rename_columns(self.column_names), peak)


def _check(plan: dict[str, Any]) -> None:
    if plan.get("parameters"):
        raise Error("UNSUPPORTED_BY_WORKERS", "the plan has parameters", "bind them with Planner.prepare")
    if any(stage["root"]["op"] == "Write" for stage in plan["stages"]):
        raise Error("UNSUPPORTED_BY_WORKERS", "the plan writes to a table, and the workers only read")


def submit(plan: Plan, tables: Mapping[str, ParquetSource], client: Client, *, partitions: int | None = None) -> Run:
    """Gives the client one task for each share of each stage. By default there are as many shares as threads."""
    described = plan.to_dict(stage_sql=True)
    _check(described)
    count = max(sum(client.nthreads().values()), 1) if partitions is None else partitions
    if count < 1:
        raise ValueError("there must be a partition at least")
    stages = {stage["id"]: stage for stage in described["stages"]}
    shares = Shares(tables, count)
    token = uuid.uuid4().hex
    now = datetime.datetime.now(datetime.UTC)
    graph: dict[Any, Any] = {}

    def places_of(stage: dict[str, Any]) -> range:
        return range(count if stage["parallel"] else 1)

    for stage in stages.values():
        readers = [edge for other in stages.values() for edge in other["inputs"] if edge["stage"] == stage["id"]]
        routes = list(dict.fromkeys(Route.of(edge) for edge in readers))
        for place in places_of(stage):
            received = []
            for edge in stage["inputs"]:
                senders = [place] if edge["distribution"] == "local" else places_of(stages[edge["stage"]])
                route = Route.of(edge)
                received.append([(f"send-{token}", edge["stage"], sender, route.name_for(place)) for sender in senders])
            # The seed is fixed here, so a task that is run again after a failure gives the same rows.
            task = Task(
                described | {"stages": [stage]}, shares.views_for(stage, place), routes, count, random.random(), now
            )
            key = (f"stage_{stage['id']}-{token}", place)
            graph[key] = (run_task, task, received)
            # Each part is a task of its own, so Dask moves only that to its reader.
            for part in (name for route in routes for name in route.names(count)):
                graph[(f"send-{token}", stage["id"], place, part)] = (getitem, key, part)
    last = (f"stage_{described['stages'][-1]['id']}-{token}", 0)
    graph[f"result-{token}"] = (getitem, last, "result")
    return Run(
        client.get(graph, f"result-{token}", sync=False), [column["name"] for column in described["resultSchema"]]
    )


def run(
    plan: Plan, tables: Mapping[str, ParquetSource], *, client: Client | None = None, partitions: int | None = None
) -> Result:
    """`tables` has the files of each table, where every worker can read them. Without a client, it starts a local cluster."""
    with ExitStack() as cleanup:
        if client is None:
            # The scheduler serves HTTP even with no dashboard.
            scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
            client = cleanup.enter_context(Client(host="127.0.0.1", scheduler_kwargs=scheduler, set_as_default=False))
        return submit(plan, tables, client, partitions=partitions).result()
