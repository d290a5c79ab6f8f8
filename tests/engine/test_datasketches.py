"""tufa::runtime's bytes against Apache DataSketches, both ways."""

import json
import os
import struct
import subprocess
from pathlib import Path

import datasketches as ds
import numpy as np
import pytest

TOOL = os.environ.get("SKETCH_TOOL", Path(__file__).parent.parent.parent / "build/tests/sketch_tool")
SIZES = [0, 1, 2, 7, 8, 24, 25, 201, 384, 385, 3000, 40000]


def ours(family, params, **values):
    done = subprocess.run([TOOL, family, params], input=json.dumps(values), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    answer = json.loads(done.stdout)
    return answer | {"state": bytes.fromhex(answer["state"])}


def their_hll(values, lg_k, packing=ds.HLL_8):
    sketch = ds.hll_sketch(lg_k, packing)
    for value in values:
        sketch.update(value)
    return sketch


def content(state):
    """The registers of an HLL_8, or else the coupons."""
    mode = state[7] & 3
    return state[40:] if mode == 2 else sorted(np.frombuffer(state[8 + 4 * mode :], "<u4"))


def skewed(count):
    return np.random.default_rng(count).lognormal(size=count)


def worst_rank_error(percentiles, values):
    ranks = np.searchsorted(np.sort(values), percentiles) / len(values)
    return np.abs(ranks - np.arange(101) / 100).max()


@pytest.mark.parametrize("count", SIZES)
@pytest.mark.parametrize("kind", ["integers", "doubles", "texts"])
def test_hll_has_their_coupons_and_registers(kind, count):
    make = {
        "integers": lambda i: i * 7919 - 5000,
        "doubles": lambda i: i / 8 - 3,
        "texts": lambda i: "é" * (i % 20) + str(i),
    }
    values = [make[kind](i) for i in range(count)]
    state = ours("hll", "log2m=12", **{kind: values})["state"]
    assert content(state) == content(their_hll(values, 12).serialize_compact())
    assert ds.hll_sketch.deserialize(state).get_estimate() == pytest.approx(count, rel=0.05)


@pytest.mark.parametrize("count", SIZES)
@pytest.mark.parametrize("lg_k", [4, 8, 12])
def test_hll_reads_every_packing(lg_k, count):
    sketches = [their_hll(range(count), lg_k, packing) for packing in (ds.HLL_4, ds.HLL_6, ds.HLL_8)]
    expected = ours("hll", f"log2m={lg_k}", integers=list(range(count)))
    for state in [form() for sketch in sketches for form in (sketch.serialize_compact, sketch.serialize_updatable)]:
        assert ours("hll", f"log2m={lg_k}", states=[state.hex()]) == expected
    assert ds.hll_sketch.deserialize(expected["state"]).get_estimate() == pytest.approx(
        count, rel=3.2 / 2 ** (lg_k / 2)
    )


def test_hll_reads_four_bit_exceptions():
    sketch = their_hll(range(1_500_000), 16, ds.HLL_4)
    union = ds.hll_union(16)
    union.update(sketch)
    assert struct.unpack_from("<I", sketch.serialize_compact(), 36)[0] > 0
    for state in (sketch.serialize_compact(), sketch.serialize_updatable()):
        assert content(ours("hll", "log2m=16", states=[state.hex()])["state"]) == content(
            union.get_result(ds.HLL_8).serialize_compact()
        )


def test_hll_unions_agree_across_sizes():
    fine, coarse = ours("hll", "log2m=14", integers=list(range(30000)))["state"], their_hll(range(20000, 60000), 10)
    union = ds.hll_union(14)
    union.update(ds.hll_sketch.deserialize(fine))
    union.update(coarse)
    theirs = union.get_result(ds.HLL_8).serialize_compact()
    merged = ours("hll", "log2m=14", states=[fine.hex(), coarse.serialize_compact().hex()])
    assert content(merged["state"]) == content(theirs)
    assert ours("hll", "log2m=14", states=[theirs.hex()]) == merged
    assert merged["count"] == pytest.approx(union.get_estimate(), rel=0.005)


@pytest.mark.parametrize("count", SIZES)
@pytest.mark.parametrize("k", [8, 200, 800])
def test_kll_both_ways(k, count):
    values = skewed(count)
    written = ours("kll", f"k={k}", doubles=values.tolist())
    read = ds.kll_doubles_sketch.deserialize(written["state"])
    assert (read.n, read.k) == (count, k)
    theirs = ds.kll_doubles_sketch(k)
    theirs.update(values)
    assert len(written["state"]) == len(theirs.serialize())
    both = ours("kll", f"k={k}", states=[theirs.serialize().hex(), written["state"].hex()])
    assert ds.kll_doubles_sketch.deserialize(both["state"]).n == 2 * count
    if count >= 3000:
        assert [read.get_quantile(i / 4) for i in (1, 2, 3)] == written["percentiles"][25:100:25]
        assert worst_rank_error(written["percentiles"], values) < 2.446 / k**0.9433


@pytest.mark.parametrize("count", SIZES)
def test_t_digest_both_ways(count):
    values = skewed(count)
    written = ours("tdigest", "compression=100", doubles=values.tolist())
    read = ds.tdigest_double.deserialize(written["state"])
    assert (read.get_total_weight(), read.k) == (count, 100)
    assert read.serialize() == written["state"]
    theirs = ds.tdigest_double(100)
    for value in values:
        theirs.update(value)
    again = ours("tdigest", "compression=100", states=[theirs.serialize().hex()])
    # All but the flag that says which way the next sweep goes.
    assert again["state"][6:] == theirs.serialize()[6:]
    if count >= 3000:
        assert max(worst_rank_error(answer["percentiles"], values) for answer in (written, again)) < 0.01


def test_other_formats_are_refused():
    floats, theta = ds.kll_floats_sketch(200), ds.update_theta_sketch()
    floats.update(np.arange(1000, dtype=np.float32))
    theta.update(1)
    for family in ("hll", "kll", "tdigest"):
        for state in (floats.serialize(), theta.compact().serialize(), ds.quantiles_doubles_sketch(128).serialize()):
            with pytest.raises(AssertionError, match="BAD_STATE"):
                ours(family, "", states=[state.hex()])
