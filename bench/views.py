"""Times planning with a thousand materialized views or cubes over the query's tables, beside planning with none."""

import itertools
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
TUFA = ROOT / "build" / "tufa"
SHOP = ["--catalog", str(ROOT / "examples/shop.sql"), "--catalog", str(ROOT / "examples/shop.json")]
COUNT = 1000
QUERIES = {
    "A point lookup": "SELECT total, coupon FROM orders WHERE order_id = 7",
    "One tenant's rows": "SELECT order_id, total FROM orders WHERE customer_id = 700 AND total > 5",
    "A total": "SELECT quantity, SUM(total) FROM orders GROUP BY quantity",
    "A join": "SELECT category, SUM(total) FROM orders JOIN products USING (product_id) WHERE quantity > 3 GROUP BY 1",
}


def tenants() -> Iterator[str]:
    return (f"SELECT order_id, total, coupon FROM orders WHERE customer_id = {tenant}" for tenant in itertools.count())


def grains() -> Iterator[str]:
    keys = ["quantity", "coupon", "product_id", "DATE_TRUNC('day', placed)", "category", "title"]
    for least, size in itertools.product(range(COUNT), (1, 2, 3)):
        for chosen in itertools.combinations(keys, size):
            joined = " JOIN products USING (product_id)" * bool({"category", "title"} & set(chosen))
            items = ", ".join(f"{key} AS k{place}" for place, key in enumerate(chosen))
            where = f" WHERE quantity > {least}" * bool(least)
            yield f"SELECT {items}, SUM(total) AS revenue FROM orders{joined}{where} GROUP BY {', '.join(chosen)}"


def tufa(*words: object) -> list[dict[str, object]]:
    done = subprocess.run([TUFA, *map(str, words), "--format", "json"], capture_output=True, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def micros(*flags: object) -> list[float]:
    timed = tufa("bench", *SHOP, *flags, "-e", ";".join(QUERIES.values()))
    return [float(str(times["freshMicros"])) for times in timed]


def main() -> None:
    print(f"| Catalog | {' | '.join(QUERIES)} |\n|{' --- |' * (len(QUERIES) + 1)}")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "catalog")
        for title, definitions in [("Views by tenant", tenants()), ("Grouped views", grains()), ("Cubes", grains())]:
            numbered = enumerate(itertools.islice(definitions, COUNT))
            file.write_text("".join(f"CREATE MATERIALIZED VIEW v{number} AS {sql};\n" for number, sql in numbered))
            if title == "Cubes":
                designs = tufa("cube", *SHOP, "--writer", "duckdb", "--reader", "duckdb", file)
                file.write_text("\n".join(json.dumps(design["catalog"]) for design in designs))
            pairs = zip(micros("--catalog", file, "--set", "useMaterializedViews=true"), micros(), strict=True)
            print(f"| {title} | {' | '.join(f'{many / none:.2f}' for many, none in pairs)} |", flush=True)


if __name__ == "__main__":
    main()
