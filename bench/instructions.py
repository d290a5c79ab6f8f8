"""Counts the instructions of planning bench/queries.sql with callgrind, beside a stored baseline."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
BASELINE = HERE / "instructions.json"
CATALOG = [word for name in ("shop.sql", "shop.json") for word in ("--catalog", str(HERE.parent / "examples" / name))]
REPEATS = 10
MOST_GROWTH = 1.1
CACHE_ON = ("--set", "query.plan.cache.enabled=true")


def count(sql: str, function: str | None, flags: tuple[str, ...] = ()) -> int:
    """In that function of the library and what it calls, or in the whole process."""
    with tempfile.NamedTemporaryFile() as profile:
        tool = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={profile.name}"]
        tool += [f"--toggle-collect=tufa::{function}*const"] if function else []
        done = subprocess.run(
            [*tool, str(HERE.parent / "build/tufa"), "plan", *CATALOG, *flags, "-"],
            input=sql,
            capture_output=True,
            text=True,
            check=True,
        )
    return int(re.findall(r"Collected : (\d+)", done.stderr)[0])


def warm(sql: str, function: str, flags: tuple[str, ...] = ()) -> int:
    """Without what only the first queries of a process pay."""
    return (count(sql * (REPEATS + 2), function, flags) - count(sql * 2, function, flags)) // REPEATS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if a count is more than 10%% over the baseline")
    parser.add_argument("--update", action="store_true", help="store these counts as the baseline")
    args = parser.parse_args()
    parts = re.split(r"-- name: (\w+)\n", (HERE / "queries.sql").read_text())
    counts = {"cold process": count(parts[2], None)}
    for name, sql in zip(parts[1::2], parts[2::2], strict=True):
        counts |= {f"plan {name}": warm(sql, "Planner::plan("), f"json {name}": warm(sql, "Plan::to_json")}
        counts[f"hit {name}"] = sum(warm(sql, step, CACHE_ON) for step in ("Planner::plan(", "Plan::to_json"))
    if args.update:
        BASELINE.write_text(json.dumps(counts, indent=2) + "\n")
    baseline = json.loads(BASELINE.read_text())
    for name, instructions in counts.items():
        print(f"{name:18}{instructions:10}{instructions / baseline[name] - 1:+8.1%}")
    return int(args.check and any(counts[name] > MOST_GROWTH * baseline[name] for name in counts))


if __name__ == "__main__":
    raise SystemExit(main())
