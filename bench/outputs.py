"""Times the way from SQL to each form of the plan that an engine can use, on suites of queries."""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

TUFA = Path(__file__).parent.parent / "build" / "tufa"
OUTPUTS = ("view", "json", "physical", "substrait", "substraitForDataFusion")
TITLES = ("Suite", "Plan", "To the view", "To JSON", "To structs", "To Substrait", "To DataFusion's", "Hit rate")


def times_of(suite: Path) -> list[dict[str, Any]]:
    catalog = [word for name in ("schema.sql", "stats.json") for word in ("--catalog", str(suite / name))]
    words = [str(TUFA), "bench", "--format", "json", *catalog, str(suite / "queries.sql")]
    return [
        json.loads(line)
        for line in subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()
    ]


def means_of(queries: list[dict[str, Any]], way: str) -> list[float]:
    timed = [times for times in queries if set(OUTPUTS) <= set(times.get("hitToMicros", []))]
    return [statistics.geometric_mean(times[f"{way}ToMicros"][name] for times in timed) for name in OUTPUTS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", type=Path)
    suites = parser.parse_args().suites
    print(f"| {' | '.join(TITLES)} |\n|{' --- |' * len(TITLES)}")
    for suite in suites:
        queries = times_of(suite)
        fresh, hit = means_of(queries, "fresh"), means_of(queries, "hit")
        rate = statistics.mean(times.get("hitRate", 0) for times in queries)
        print(f"| `{suite.name}` | fresh | {' | '.join(f'{mean:.1f}' for mean in fresh)} | |")
        cells = [f"{own:.2f} ({slow / own:.0f}×)" for slow, own in zip(fresh, hit, strict=True)]
        print(f"| | hit | {' | '.join(cells)} | {rate:.0%} |", flush=True)


if __name__ == "__main__":
    main()
