"""Times the way from SQL to each form of the plan that an engine can use, on suites of queries."""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

TUFA = Path(__file__).parent.parent / "build" / "tufa"
OUTPUTS = ("view", "json", "physical")


def times_of(suite: Path) -> list[dict[str, Any]]:
    catalog = [word for name in ("schema.sql", "stats.json") for word in ("--catalog", str(suite / name))]
    words = [str(TUFA), "bench", "--format", "json", *catalog, str(suite / "queries.sql")]
    return [
        json.loads(line)
        for line in subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", type=Path)
    print("| Suite | | The plan | View, walked | JSON | Structs | Lowering |\n" + "| --- " * 7 + "|")
    for suite in parser.parse_args().suites:
        queries = times_of(suite)
        for way in ("fresh", "hit"):
            timed = [times for times in queries if f"{way}Micros" in times]
            means = [statistics.geometric_mean(times[f"{way}Micros"] for times in timed)]
            means += [statistics.geometric_mean(times[f"{way}ToMicros"][name] for times in timed) for name in OUTPUTS]
            lowering = statistics.geometric_mean(times["steps"]["LOWER"]["micros"] for times in timed)
            cells = [f"{mean:.1f}" for mean in means] + [f"{lowering:.1f}" if way == "fresh" else ""]
            print(f"| {suite.name} | {way} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
