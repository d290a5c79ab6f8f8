"""Times tufa beside other planners, suite by suite, and prints the table of docs/performance.md.

tufa's time runs from the SQL to the bytes of the JSON plan.

PEERS is a command that takes a suite's folder and --json, and prints for each planner each
query's "median_us".
"""

import argparse
import json
import math
import shlex
import statistics
import subprocess
from pathlib import Path
from typing import Any

TUFA = Path(__file__).parent.parent / "build/tufa"
COLOURS = ["#c2410c", "#334155", "#64748b", "#94a3b8", "#cbd5e1"]


def output_of(*words: object) -> str:
    return subprocess.run([str(word) for word in words], capture_output=True, text=True, check=True).stdout


def chart(means: dict[str, dict[str, float]]) -> str:
    """Bars on a logarithmic scale, from 1 µs to 1 s."""
    parts, y = [], 10
    for suite, planners in means.items():
        parts.append(f'<text x="8" y="{y + 11}" font-weight="bold">{suite}</text>')
        for colour, (planner, micros) in zip(COLOURS, planners.items(), strict=False):
            width = round(80 * math.log10(max(micros, 1)))
            parts.append(
                f'<text x="175" y="{y + 11}" text-anchor="end">{planner}</text><rect x="180" y="{y}" width="{width}" height="13" fill="{colour}"/>'
            )
            parts.append(f'<text x="{185 + width}" y="{y + 11}">{micros:,.0f} µs</text>')
            y += 16
        y += 12
    frame = f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{y + 20}" font-family="sans-serif" font-size="12">'
    caption = f'<text x="180" y="{y + 8}">Time to plan a query, geometric mean, on a logarithmic scale from 1 µs</text>'
    return "\n".join([frame, '<rect width="100%" height="100%" fill="white"/>', *parts, caption, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", metavar="PEERS")
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--chart", type=Path, help="write an SVG file")
    args = parser.parse_args()
    means: dict[str, dict[str, float]] = {}
    for suite in args.suites:
        peers: dict[str, Any] = json.loads(output_of(*shlex.split(args.peers), suite, "--json"))
        catalog = ["--catalog", suite / "schema.sql", "--catalog", suite / "stats.json"]
        ours = [
            json.loads(line)
            for line in output_of(TUFA, "bench", "--format", "json", *catalog, suite / "queries.sql").splitlines()
        ]
        fresh = [times["freshToMicros"]["json"] for times in ours]
        theirs = {name: statistics.geometric_mean(peer["median_us"].values()) for name, peer in peers.items()}
        if not means:
            titles = [
                "Suite",
                "tufa",
                *peers,
                "DuckDB / tufa",
                "The least, of any query",
                "DuckDB / tufa to the view",
            ]
            print(f"| {' | '.join(titles)} |\n|{' --- |' * len(titles)}")
        mean = statistics.geometric_mean(fresh)
        means[suite.name] = {"tufa": mean, **dict(sorted(theirs.items(), key=lambda item: item[1]))}
        least = min(peer / own for peer, own in zip(peers["duckdb"]["median_us"].values(), fresh, strict=True))
        to_view = statistics.geometric_mean(times["freshToMicros"]["view"] for times in ours)
        cells = [
            f"{mean:.1f}",
            *(f"{micros:,.0f}" for micros in theirs.values()),
            f"{theirs['duckdb'] / mean:.0f}",
            f"{least:.1f}",
            f"{theirs['duckdb'] / to_view:.0f}",
        ]
        print(f"| `{suite.name}` | {' | '.join(cells)} |", flush=True)
    if args.chart:
        args.chart.write_text(chart(means), encoding="utf-8")


if __name__ == "__main__":
    main()
