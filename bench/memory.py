"""Runs exact and guarded plans over ten million rows with build/tufa-run, and checks the bound and the errors."""

import json
import math
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import duckdb

BUILD = Path(__file__).parent.parent / "build"
SCHEMA = "CREATE TABLE events (site INTEGER, item INTEGER, visitor BIGINT, millis DOUBLE);"
# Ten sites have nine tenths of the rows, and a thousand have the rest.
ROWS = """INSERT INTO events SELECT if(i % 10 = 0, 10 + hash(i, 1) % 1000, hash(i, 2) % 10), i % 1000000,
    hash(i, 3) % 5000000, -100 * ln((hash(i, 4) % 1000000007 + 1) / 1000000008) FROM range(10000000) t (i)"""
THRESHOLD = 2000
GUARD = [
    "use.approximate.function=true",
    f"approximate.function.distinct.count.params=threshold={THRESHOLD};log2m=12",
    f"approximate.function.percentile.params=threshold={THRESHOLD};compression=100",
]


def run(folder: Path, sql: str, settings: list[str]) -> tuple[Any, Any]:
    """The plan's memory, and the engine's answer."""
    flags = [word for setting in settings for word in ("--set", setting)]
    words = [str(BUILD / "tufa"), "plan", "--sql", "duckdb", "--catalog", str(folder / "schema.sql"), *flags, "-e", sql]
    plan = subprocess.run(words, capture_output=True, check=True).stdout
    done = subprocess.run(
        [BUILD / "tufa-run", "--database", folder / "data.db", "--workers", "4"], input=plan, capture_output=True
    )
    return json.loads(plan)["memory"], json.loads(done.stdout)


def compare(folder: Path, call: str, percent: int | None) -> bool:
    sql = f"SELECT site, COUNT(*), {call} FROM events GROUP BY site ORDER BY site"
    _, exact = run(folder, sql, [])
    memory, guarded = run(folder, sql, [*GUARD, "numGroupsLimit=1010"])
    pairs = list(zip(exact["rows"], guarded["rows"], strict=True))
    small = [truth == answer for truth, answer in pairs if truth[1] <= THRESHOLD]
    large = [(truth, answer) for truth, answer in pairs if truth[1] > THRESHOLD]
    if percent is None:
        allowed = 3 * 1.04 / math.sqrt(2**12)
        worst = max(abs(answer[2] / truth[2] - 1) for truth, answer in large)
    else:
        allowed = 0.01
        with duckdb.connect(folder / "data.db", read_only=True) as con:
            rank = "SELECT avg((millis < ?)::INTEGER) FROM events WHERE site = ?"
            worst = max(
                abs(con.execute(rank, [answer[2], answer[0]]).fetchall()[0][0] - percent / 100) for _, answer in large
            )
    megabytes = [
        f"{figure / 1e6:.1f} MB" for figure in (exact["peakStateBytes"], guarded["peakStateBytes"], memory["bytes"])
    ]
    print(
        f"| `{call}` | {' | '.join(megabytes)} | {sum(small)} of {len(small)} | {worst:.2%}, of {allowed:.2%} allowed |"
    )
    return bool(all(small) and worst <= allowed and guarded["peakStateBytes"] <= memory["bytes"])


def top_n_stops(folder: Path) -> bool:
    sql = "SELECT item, APPROX_COUNT_DISTINCT(visitor) AS n, APPROX_PERCENTILE(millis, 0.99) FROM events GROUP BY item ORDER BY n DESC LIMIT 10"
    _, answer = run(folder, sql, ["numGroupsLimit=1000000", "maxAggregationBytes=50000000"])
    print(f"\nTopN over a million keys: {answer}")
    return bool(answer.get("error", {}).get("code") == "MEMORY_BUDGET_EXCEEDED")


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "schema.sql").write_text(SCHEMA)
        with duckdb.connect(folder / "data.db") as con:
            con.execute(SCHEMA + ROWS)
        print("| Call | Exact peak | Guarded peak | Bound | Small groups exact | Worst error of large groups |")
        print("| --- | --- | --- | --- | --- | --- |")
        calls = {"COUNT(DISTINCT visitor)": None, "PERCENTILE(millis, 50)": 50, "PERCENTILE(millis, 99)": 99}
        held = [compare(folder, call, percent) for call, percent in calls.items()]
        return 0 if top_n_stops(folder) and all(held) else 1


if __name__ == "__main__":
    raise SystemExit(main())
