"""Times tufa and DuckDB on the same queries in one run, and prints the ratios."""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

import duckdb

ROOT = Path(__file__).parent.parent


def tufa_micros(files: list[Path]) -> dict[str, float]:
    """Each benchmark's median time for one call."""
    flags = ["--benchmark_format=json", "--benchmark_min_time=0.02s", "--benchmark_repetitions=5"]
    done = subprocess.run([ROOT / "build/bench/tufa_benchmarks", *flags, *files], capture_output=True, check=True)
    medians = [run for run in json.loads(done.stdout)["benchmarks"] if run.get("aggregate_name") == "median"]
    return {
        run["run_name"]: 1e6 / run["items_per_second"]
        if run["run_name"].startswith("parallel")
        else run["real_time"] / 1000
        for run in medians
    }


def duckdb_micros(schema: Path, data: Path | None, queries: Path) -> list[float]:
    """PREPARE parses, binds and optimizes, and runs nothing. What it costs for SELECT 1 is taken off."""
    con = duckdb.connect(config={"threads": 1})
    con.execute(schema.read_text())
    for file in sorted(data.glob("*.parquet")) if data else []:
        con.execute(f'INSERT INTO "{file.stem}" FROM read_parquet(?)', [str(file)])

    def once(sql: str) -> float:
        start = time.perf_counter()
        con.execute(f"PREPARE timed AS {sql}")
        return (time.perf_counter() - start) * 1e6

    def median(sql: str) -> float:
        return statistics.median(once(sql) for _ in range(21))

    overhead = median("SELECT 1")
    return [median(statement.query) - overhead for statement in con.extract_statements(queries.read_text())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schema", type=Path)
    parser.add_argument("statistics", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument(
        "--data", type=Path, help="a folder of TABLE.parquet files, from which DuckDB takes its statistics"
    )
    args = parser.parse_args()

    ours = tufa_micros([args.schema, args.statistics, args.queries])
    theirs = duckdb_micros(args.schema, args.data, args.queries)
    kinds = ["fresh", "hit", "respaced_hit", "scan"]
    rows = {str(number): [peer, *(ours[f"{kind}/{number}"] for kind in kinds)] for number, peer in enumerate(theirs, 1)}
    rows["geomean"] = [statistics.geometric_mean(column) for column in zip(*rows.values(), strict=True)]
    print(f"{'µs':8}", *(f"{title:>12}" for title in ["DuckDB", *kinds, "DuckDB/fresh", "fresh/hit", "respaced/scan"]))
    for name, (peer, fresh, hit, respaced, scan) in rows.items():
        figures = [peer, fresh, hit, respaced, scan, peer / fresh, fresh / hit, respaced / scan]
        print(f"{name:8}", *(f"{figure:12.2f}" for figure in figures))
    for kind in ("hit", "fresh"):
        scaling = (
            ours[f"parallel_{kind}/min_time:0.300/real_time/threads:1"]
            / ours[f"parallel_{kind}/min_time:0.300/real_time/threads:2"]
        )
        print(f"Two threads give {scaling:.2f} times the {kind} plans of one.")


if __name__ == "__main__":
    main()
