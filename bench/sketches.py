"""Times tufa::runtime and the datasketches package in one run. Build the target tufa_sketch_benchmarks first."""

import json
import subprocess
import timeit
from collections.abc import Callable
from pathlib import Path

import datasketches as ds
import numpy as np

PROGRAM = Path(__file__).parent.parent / "build/bench/tufa_sketch_benchmarks"


def nanos(work: Callable[[], object], items: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=7)) * 1e9 / items


def hll_of(values: list[float]) -> object:
    sketch = ds.hll_sketch(14, ds.HLL_8)
    for value in values:
        sketch.update(value)
    return sketch


def main() -> None:
    flags = ["--benchmark_format=json", "--benchmark_min_time=0.1s", "--benchmark_repetitions=7"]
    runs = json.loads(subprocess.run([PROGRAM, *flags], capture_output=True, check=True).stdout)["benchmarks"]
    array = np.random.default_rng(1).lognormal(size=1_000_000)
    values = array.tolist()
    union, other = ds.hll_union(14), hll_of(values)
    union.update(hll_of((-array).tolist()))
    theirs = {
        "update/kll": ("an array", nanos(lambda: ds.kll_doubles_sketch(200).update(array), len(values))),
        "update/tdigest": ("an array", nanos(lambda: ds.tdigest_double(100).update(array), len(values))),
        "update/hll": ("one value, from Python", nanos(lambda: hll_of(values), len(values))),
        "hll_merge": ("one sketch", nanos(lambda: [union.update(other) for _ in range(1000)], 1000)),
    }
    for name, (unit, peer) in theirs.items():
        ours = min(run["real_time"] for run in runs if run["name"] == name)
        print(
            f"{name:15} tufa {ours:8.1f} ns, datasketches {peer:8.1f} ns (a call takes {unit}): {peer / ours:.1f} times as fast"
        )


if __name__ == "__main__":
    main()
