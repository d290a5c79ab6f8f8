"""Each overload's stated type, nullability and value, against DuckDB's on edge values.

The test samples the types of the arguments. For more: python tests/rows/test_functions.py SEED CALLS_PER_OVERLOAD
"""

import itertools
import math
import random
import re
import sys
import tempfile
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

import duckdb
from edge_values import cast_from_text
from function_calls import VALUES, Call, overloads
from harness import NO_OPTIMIZER, STANDARD, answers, exact

# Where tufa departs from DuckDB by design: the calls, DuckDB's type and tufa's.
DELIBERATE = [
    ("SUM|COUNT_IF", "HUGEINT", "BIGINT"),
    ("FACTORIAL", "HUGEINT", "DECIMAL(*,0)"),
    ("REGR_COUNT", "UINTEGER", "BIGINT"),
    ("PERCENTILE_CONT", "DECIMAL.*|REAL", "DOUBLE"),
    ("PERCENTILE_CONT", "(DECIMAL.*|REAL) ARRAY", "DOUBLE ARRAY"),
    ("x [+-] x|DATE_ADD", "TIMESTAMP", "DATE"),  # With an interval of whole days.
    ("x / x (DECIMAL.*|REAL DECIMAL.*)", "REAL", "DOUBLE"),
]
DUCKDB_NAMES = {r"OCTET_LENGTH VARCHAR\S*": "STRLEN", "REGEXP_LIKE": "REGEXP_MATCHES", "CARDINALITY": "LEN"}
# DuckDB has no such function, or no steady value for it. Only what tufa's own SQL returns is held to the stated type.
NO_REFERENCE = (
    r"RANDOM|CURRENT_.*|NOW|AGO|DATE(TRUNC|TIMECONVERT|BIN)|TIME(CONVERT|STAMP.*)|(TO|FROM)(DATETIME|EPOCH.*)"
    r"|COUNTMV|DISTINCTCOUNT.*|PERCENTILE(?!_).*|APPROX_.*|x / x INTERVAL"
)
# tufa must refuse these by name: sketches that DuckDB cannot read or write.
REFUSED = r"\w*RAW\w*|(PERCENTILE(EST|TDIGEST|KLL)|DISTINCTCOUNT(HLL|HLLPLUS|ULL|THETASKETCH)) VARBINARY"


def table_of(type_name, nullable):
    return re.sub(r"\W", "_", f"{type_name}_{'maybe' if nullable else 'sure'}")


def values_of(type_name, nullable):
    return [cast_from_text(text, type_name) for text in VALUES[type_name]] + [f"CAST(NULL AS {type_name})"] * nullable


TABLES = list(itertools.product(VALUES, [False, True]))
SCHEMA = "".join(
    f"CREATE TABLE {table_of(name, nullable)} (id INTEGER NOT NULL, v {name}{'' if nullable else ' NOT NULL'});"
    for name, nullable in TABLES
)
DATA = "".join(
    f"INSERT INTO {table_of(*table)} VALUES {', '.join(f'({row}, {value})' for row, value in enumerate(values_of(*table)))};"
    for table in TABLES
)


def connect(settings):
    con = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False, "memory_limit": "1GB"})
    con.execute(SCHEMA + DATA + NO_OPTIMIZER + settings)
    return con


@dataclass
class Result:
    types: list
    rows: list


def run(con, sql):
    """The result, or the error."""
    try:
        cursor = con.execute(sql)
        return Result([str(column[1]) for column in cursor.description], cursor.fetchall())
    except (duckdb.Error, OverflowError, UnicodeDecodeError) as error:
        return error


@dataclass
class Case:
    call: Call
    sql: str
    items: list  # The select list.
    # Both are None where DuckDB has no reference.
    expected: Result | None
    duckdb_type: str | None = None


class Cases:
    """Queries that apply a call to arguments on which DuckDB does not fail."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.con = connect(STANDARD)

    def reference(self, call, sql):
        for calls, name in DUCKDB_NAMES.items():
            if call.matches(calls):
                sql = sql.replace(f"{call.name}(", f"{name}(")
        return run(self.con, sql)

    def case(self, call, items, rest=""):
        sql = f"SELECT {', '.join(items)}{rest}"
        expected = None if call.matches(NO_REFERENCE) else self.reference(call, sql)
        return [] if isinstance(expected, Exception) else [Case(call, sql, items, expected)]

    def with_constants(self, call):
        every = list(itertools.product(*(values_of(name, nullable=True) for name in call.types)))
        items = [call.form.format(*each) for each in self.random.sample(every, min(len(every), 6))]
        if call.kind != "scalar":
            return self.case(call, [items[0] + " OVER ()" * (call.kind == "window")])
        together = [] if call.matches(NO_REFERENCE) else self.case(call, items)
        return together or [case for item in items for case in self.case(call, [item])]

    def with_columns(self, call):
        nullable = self.random.random() < 0.5
        aliases = [f"t{place}" for place in range(max(len(call.types), 1))]
        tables = zip(call.types or ["BOOLEAN"], aliases, strict=True)
        source = " FROM " + " CROSS JOIN ".join(f"{table_of(name, nullable)} {alias}" for name, alias in tables)
        item = call.form.format(*(f"{alias}.v" for alias in aliases))
        row = " + ".join(f"{alias}.id * {100**place}" for place, alias in enumerate(aliases))
        if call.kind == "window":
            return self.case(call, [f"{item} OVER (ORDER BY {row})"], f"{source} ORDER BY {row}")
        if call.kind == "aggregate":
            # Groups of one or two rows, and no rows at all.
            return self.case(call, [item], f"{source} GROUP BY ({row}) / 2 ORDER BY ({row}) / 2") + self.case(
                call, [item], f"{source} WHERE t0.id < 0"
            )
        if cases := self.case(call, [item], f"{source} ORDER BY {row}"):
            return cases
        sound = self.reference(call, f"SELECT {row}{source} WHERE TRY({item} IS NULL) IS NOT NULL")
        rows = ", ".join(str(number) for (number,) in sound.rows) if isinstance(sound, Result) else ""
        return self.case(call, [item], f"{source} WHERE {row} IN ({rows}) ORDER BY {row}") if rows else []

    def with_grouping_keys(self, call):
        source = f" FROM {table_of(call.types[0], nullable=True)} GROUP BY ROLLUP (v) ORDER BY 1"
        return self.case(call, [call.form.format(*["v"] * len(call.types))], source)

    def of(self, call):
        cases = self.with_grouping_keys(call) if call.name == "GROUPING" else self.with_columns(call)
        if not cases:
            return []
        # The type comes from columns, since DuckDB forgets it when it folds a NULL.
        duckdb_type = cases[0].expected and cases[0].expected.types[0]
        cases += [] if call.name == "GROUPING" else self.with_constants(call)
        return [replace(case, duckdb_type=duckdb_type) for case in cases]


def plain_type(name):
    """In tufa's words, without the length or precision: those need only hold the values."""
    name = name.replace("[]", " ARRAY").replace("FLOAT", "REAL").replace("BLOB", "VARBINARY")
    return re.sub(r"DECIMAL\(\d+,", "DECIMAL(*,", re.sub(r"VARCHAR\(\d+\)", "VARCHAR", name))


def fits(value, column):
    if value is None:
        return column["nullable"]
    if size := re.fullmatch(r"DECIMAL\((\d+),(\d+)\)", column["type"]):
        # Past 38 digits it is an overflow, which DuckDB does not always notice.
        return size[1] == "38" or Decimal(value).copy_abs() < 10 ** (int(size[1]) - int(size[2]))
    size = re.fullmatch(r"VARCHAR\((\d+)\)", column["type"])
    return not size or len(value) <= int(size[1])


def same_value(a, b):
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same_value, a, b))
    if isinstance(a, float) and isinstance(b, float) and a == b:
        return math.copysign(1, a) == math.copysign(1, b)
    return exact(a) == exact(b)


def type_fault(case, column, actual_type):
    wanted = case.duckdb_type or actual_type
    pair = [plain_type(wanted), plain_type(column["type"])]
    deliberate = any(
        case.call.matches(calls) and re.fullmatch(theirs, pair[0]) and ours == pair[1]
        for calls, theirs, ours in DELIBERATE
    )
    # DuckDB types a NULL that it has folded as INTEGER.
    untyped = case.duckdb_type is None and wanted == "INTEGER" and "NULL" in case.sql
    return None if pair[0] == pair[1] or deliberate or untyped else f"is {column['type']}, not {wanted}"


def value_fault(case, column, values, references):
    # A DOUBLE by design has more digits than DuckDB's value.
    comparable = not column["type"].startswith("DOUBLE") or (case.duckdb_type or "").startswith("DOUBLE")
    for value, reference in zip(values, references, strict=True):
        if not fits(value, column):
            return f"gives {value!r}, but is {column['type']}{' NOT NULL' * (not column['nullable'])}"
        # What division by zero gives is the engine's affair.
        by_zero = case.call.matches("MOD|x % x") and reference is None and value != value
        if comparable and not by_zero and not same_value(value, reference):
            return f"gives {value!r}, not {reference!r}"
    return None


def fault(case, plan, rewrite, con):
    """What is wrong, or None."""
    refusal = plan.get("error") or rewrite.get("error")
    if case.call.matches(REFUSED):
        return None if refusal and refusal["code"] == "UNSUPPORTED" else "not refused by name"
    if refusal:
        return f"{refusal['code']}: {refusal['message']} in {case.sql}"
    actual = run(con, rewrite["sql"])
    if isinstance(actual, Exception):
        # With no reference, nothing says which values are out of a function's range.
        is_of_values = isinstance(actual, (duckdb.DataError, duckdb.InvalidInputException))
        return None if is_of_values and not case.expected else f"{case.sql} fails: {actual}"
    for place, (column, item) in enumerate(zip(plan["resultSchema"], case.items, strict=True)):
        values, references = ([row[place] for row in result.rows] for result in (actual, case.expected or actual))
        if wrong := type_fault(case, column, actual.types[place]) or value_fault(case, column, values, references):
            return f"{item} {wrong}"
    return None


def faults(seed, calls_per_overload, folder):
    maker, cases, found = Cases(seed), [], []
    for calls in overloads():
        maker.random.shuffle(calls)
        # DuckDB does not take every choice of types, so go on until enough have run.
        sampled = list(itertools.islice(filter(None, map(maker.of, calls)), calls_per_overload))
        if not sampled:
            found.append(f"{calls[0].form}: DuckDB runs no call of it")
        cases += itertools.chain(*sampled)
    (folder / "schema.sql").write_text(SCHEMA)
    queries, catalog = [case.sql for case in cases], ["--catalog", str(folder / "schema.sql")]
    plans = answers(["plan"], queries, catalog)
    rewrites = answers(["rewrite", "--dialect", "duckdb", "--format", "json"], queries, catalog)
    con = connect("")
    for case, plan, rewrite in zip(cases, plans, rewrites, strict=True):
        if wrong := fault(case, plan, rewrite, con):
            found.append(f"{case.call.name} of {', '.join(case.call.types)}: {' '.join(wrong.split())}")
    return found


def test_functions_and_operators_agree_with_duckdb(tmp_path):
    assert faults(seed=0, calls_per_overload=12, folder=tmp_path) == []


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        lines = faults(int(sys.argv[1]), int(sys.argv[2]), Path(temporary))
    print(*lines, f"{len(lines)} faults", sep="\n")
    sys.exit(bool(lines))
