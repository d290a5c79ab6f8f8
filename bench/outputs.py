"""Times the way from SQL to each form of the plan that an engine can use, on suites of queries."""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

TUFA = Path(__file__).parent.parent / "build" / "tufa"
OUTPUTS = ("view", "json", "physical", "substrait", "substraitForDataFusion")
TITLES = (
    "Suite",
    "Plan",
    "`plan`",
    "Of that, lowering",
    "To the view",
    "To JSON",
    "To structs",
    "To Substrait",
    "To DataFusion's",
    "View / `plan`",
    "Structs / JSON",
)


def times_of(suite: Path) -> list[dict[str, Any]]:
    catalog = [word for name in ("schema.sql", "stats.json") for word in ("--catalog", str(suite / name))]
    words = [str(TUFA), "bench", "--format", "json", *catalog, str(suite / "queries.sql")]
    return [
        json.loads(line)
        for line in subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()
    ]


def cells_of(queries: list[dict[str, Any]], way: str) -> list[str]:
    timed = [times for times in queries if set(OUTPUTS) <= set(times.get(f"{way}ToMicros", []))]
    plan = statistics.geometric_mean(times[f"{way}Micros"] for times in timed)
    lowering = statistics.geometric_mean(times["steps"]["LOWER"]["micros"] for times in timed)
    means = [statistics.geometric_mean(times[f"{way}ToMicros"][name] for times in timed) for name in OUTPUTS]
    view, text, structs, *_ = means
    micros = [
        f"{plan:.1f}",
        f"{lowering:.1f}" if way == "fresh" else "",
        *(f"{mean:.1f}" for mean in means),
    ]
    return [*micros, f"{view / plan:.2f}", f"{structs / text:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", type=Path)
    suites = parser.parse_args().suites
    print(f"| {' | '.join(TITLES)} |\n|{' --- |' * len(TITLES)}")
    for suite in suites:
        queries = times_of(suite)
        for way in ("fresh", "hit"):
            print(f"| `{suite.name}` | {way} | {' | '.join(cells_of(queries, way))} |", flush=True)


if __name__ == "__main__":
    main()
