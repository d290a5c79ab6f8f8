"""Times tufa check on generated folders of two sizes. Linear time gives a growth of 1."""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).parent.parent


def query(number: int) -> str:
    return (
        "SELECT country, category, SUM(total) AS revenue FROM orders o JOIN customers c USING (customer_id) "
        f"JOIN products p USING (product_id) WHERE quantity > {number} GROUP BY 1, 2 ORDER BY revenue DESC LIMIT 10;\n"
    )


def chained_table(number: int) -> str:
    return f"CREATE TABLE m{number} AS SELECT * FROM {f'm{number - 1}' if number else 'orders'} WHERE quantity > 0;"


def layered_view(number: int) -> str:
    source = f"m{number // 10}" if number else "orders"
    return f"CREATE VIEW m{number} AS SELECT order_id, total + 1 AS total FROM {source} WHERE total > 0;"


def table_by_way_of_temporary(number: int) -> str:
    source = f"m{number // 2}" if number else "orders"
    return f"CREATE TEMP TABLE t AS TABLE {source}; DROP TABLE IF EXISTS m{number}; CREATE TABLE m{number} AS TABLE t;"


def table_over_broken_one(number: int) -> str:
    return chained_table(number) if number else "CREATE TABLE m0 AS SELECT nothing;"


# Each gives the text for a number, and says whether all go in one file.
CASES: dict[str, tuple[Callable[[int], str], bool]] = {
    "Queries in one file": (query, True),
    "Queries, a file each": (query, False),
    "Tables, each made from the last": (chained_table, False),
    "Views, in layers": (layered_view, False),
    "Tables, each by way of a temporary one": (table_by_way_of_temporary, False),
    "Tables over a broken one": (table_over_broken_one, False),
}


def seconds_for(tufa: Path, text_of: Callable[[int], str], in_one_file: bool, count: int) -> float:
    texts = [text_of(number) for number in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        # A model's file comes before those that it reads.
        for position, text in enumerate(["".join(texts)] if in_one_file else reversed(texts)):
            Path(folder, f"{position:06}.sql").write_text(text)
        start = time.perf_counter()
        done = subprocess.run(
            [tufa, "check", "--catalog", ROOT / "examples" / "shop.sql", folder], capture_output=True, text=True
        )
        elapsed = time.perf_counter() - start
    errors = count if text_of is table_over_broken_one else 0
    if f"\n{errors} errors and 0 warnings" not in f"\n{done.stdout}":
        raise SystemExit(f"unexpected output: {done.stdout[:500]}{done.stderr[:500]}")
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tufa", type=Path, default=ROOT / "build" / "tufa")
    parser.add_argument("--count", type=int, default=10_000)
    arguments = parser.parse_args()
    counts = (arguments.count // 4, arguments.count)
    print(f"| Case | {counts[0]:,} | {counts[1]:,} | Growth of the time for each |\n|{' --- |' * 4}")
    for name, (text_of, in_one_file) in CASES.items():
        small, large = (seconds_for(arguments.tufa, text_of, in_one_file, count) for count in counts)
        print(f"| {name} | {small:.2f} s | {large:.2f} s | {large / counts[1] / (small / counts[0]):.2f} |", flush=True)


if __name__ == "__main__":
    main()
