"""Counts the exchanges in tufa's plans, beside those that another planner recorded.

Usage: exchanges.py FOLDER, which has schema.sql, queries.sql with "-- name: ..." lines, and exchanges.json.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

TUFA = os.environ.get("TUFA", str(Path(__file__).parent.parent / "build" / "tufa"))


def only_passes_rows_on(node: dict[str, Any]) -> bool:
    return node["op"] == "Receive" or (node["op"] == "Project" and only_passes_rows_on(node["inputs"][0]))


def exchanges(plan: dict[str, Any]) -> int:
    """Leaves out the gathering of the finished result, as Pinot's own count does."""
    edges = sum(len(stage["inputs"]) for stage in plan["stages"])
    return edges - only_passes_rows_on(plan["stages"][-1]["root"])


def main() -> None:
    folder = Path(sys.argv[1])
    recorded = json.loads((folder / "exchanges.json").read_text())
    names = re.findall(r"^-- name: (\S+)", (folder / "queries.sql").read_text(), re.MULTILINE)
    command = [TUFA, "plan", "--catalog", str(folder / "schema.sql"), str(folder / "queries.sql")]
    plans = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    counts = {name: exchanges(json.loads(plan)) for name, plan in zip(names, plans, strict=True)}
    more = [name for name, count in counts.items() if count > recorded[name]]
    for name in more:
        print(f"{name}: {counts[name]} against {recorded[name]}")
    print(f"{sum(counts.values())} exchanges against {sum(recorded.values())}; more on {len(more)} of {len(counts)}")


if __name__ == "__main__":
    main()
