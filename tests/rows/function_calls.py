"""Every way to call a function or an operator, from the signatures that tufa lists."""

import itertools
import json
import re
from dataclasses import dataclass

from edge_values import EDGES
from harness import tufa

INTEGERS = ["TINYINT", "SMALLINT", "INTEGER", "BIGINT"]
DECIMALS = [name for name in EDGES if name.startswith("DECIMAL")]
NUMBERS = [*INTEGERS, *DECIMALS, "REAL", "DOUBLE"]
DATES = ["DATE", "TIMESTAMP"]
ARRAYS = ["INTEGER[]", "DOUBLE[]", "VARCHAR[]"]
TEXTS = ["VARCHAR", "VARCHAR(3)"]
VALUES = {
    **EDGES,
    "VARCHAR": [*EDGES["VARCHAR"], "2024-02-29", "2.5", "-1e2"],
    "VARCHAR(3)": ["", "a", "ß", "日本語"],
    "INTEGER[]": ["[]", "[1]", "[NULL]", "[2147483647, NULL, 0]"],
    "DOUBLE[]": ["[]", "[-0.0, 1.5]", "[nan, NULL]"],
    "VARCHAR[]": ["[]", "[é, NULL]"],
}
TYPES = {
    **dict.fromkeys(["any", "T"], list(VALUES)),
    "value": [name for name in VALUES if name not in ARRAYS],
    "number": NUMBERS,
    "integer": INTEGERS,
    "decimal": DECIMALS,
    "real": ["REAL"],
    "boolean": ["BOOLEAN"],
    "text": TEXTS,
    "bytes": ["VARBINARY"],
    "date": ["DATE"],
    "time": ["TIME"],
    "interval": ["INTERVAL"],
    "timestamp": DATES,
    "datetime": [*DATES, "TIME", "INTERVAL"],
    **dict.fromkeys(["array", "T array"], ARRAYS),
    "number array": ARRAYS[:2],
    # A length, which must be small.
    "count": ["TINYINT"],
}
# The types that one T can stand for at once.
FAMILIES = [NUMBERS, DATES, TEXTS, ARRAYS[:2]]

LITERALS = {
    "constant integer": ["-1", "0", "1", "25"],
    "0..100": ["0", "50", "100"],
    "0..1": ["0", "0.5", "1"],
    "month": ["1", "12"],
    "width": ["INTERVAL '90' MINUTE", "INTERVAL '2' MONTH"],
    "0..1 array": ["[0.25, 0.5, 1]"],
}
# Values for the parameters that must be literals, in order, where the signature does not say which are valid.
LITERALS_OF = {
    "EXTRACT|DATE_(PART|TRUNC|DIFF|SUB)": [["'hour'", "'day'", "'month'", "'century'", "'millisecond'", "'mins'"]],
    "STRFTIME": [["'%Y-%m-%d %H:%M:%S'", "'%a %-d %B, 100%%'"]],
    "(TRY_)?STRPTIME": [["'%Y-%m-%d'"]],
    "ARG_M.._N": [["2"]],
    "REGEXP_(MATCHES|FULL_MATCH|EXTRACT_ALL|SPLIT_TO_ARRAY)": [["'i'"]],
    "STRING_AGG": [["'|'"]],
    "REGEXP_REPLACE": [["'g'"]],
    "NTILE": [["1", "3", "CAST(NULL AS INTEGER)"]],
    "REGEXP_EXTRACT": [["0", "1"], ["'i'"]],
    "DATETRUNC": [["'day'"], ["'SECONDS'"], ["'UTC'"], ["'HOURS'"]],
    "DATETIMECONVERT": [["'1:MILLISECONDS:EPOCH'"], ["'1:DAYS:EPOCH'"], ["'1:DAYS'"], ["'UTC'"]],
    "TIMECONVERT": [["'MILLISECONDS'"], ["'DAYS'"]],
    "DATEBIN": [["'20m'"]],
    "AGO": [["'PT20M'"]],
    "TODATETIME|FROMDATETIME": [["'yyyy-MM-dd'"], ["'UTC'"], ["5"]],
    "TIMESTAMP(ADD|DIFF)": [["'day'", "'month'"]],
    "PERCENTILESMARTTDIGEST": [["50"], ["''"]],
    ".*(THETASKETCH|SMART.*)": [["''"]],
    ".*(HLL|ULL).*": [["12"]],
    ".*(TDIGEST|KLL).*": [["50"], ["100"]],
}
# Where a listed signature takes more than is of use here.
NARROWED = {
    "REPEAT": "text, count",
    "NTILE": "constant integer",
    "LPAD": "text, count, text",
    "RPAD": "text, count, text",
    "DATETIMECONVERT": "integer, 'text', 'text', 'text' [, 'text']",
    "STRING_AGG": "any [, 'text']",
    "DATE": "timestamp",
    "MAKE_TIMESTAMP": "integer [, month, month, month, month, month]",
}
FORMS = {
    "EXTRACT": "DATE_PART({})",
    "BITWISE_AND": "({0} & {1})",
    "BITWISE_OR": "({0} | {1})",
    "BITWISE_XOR": "XOR({})",
    "BITWISE_NOT": "(~ {0})",
    "SHIFT_LEFT": "({0} << {1})",
    "SHIFT_RIGHT": "({0} >> {1})",
    "ARG_MIN_N": "ARG_MIN({})",
    "ARG_MAX_N": "ARG_MAX({})",
    "POSITION": "POSITION({0} IN {1})",
    "PERCENTILE_CONT": "PERCENTILE_CONT({1}) WITHIN GROUP (ORDER BY {0})",
    "PERCENTILE_DISC": "PERCENTILE_DISC({1}) WITHIN GROUP (ORDER BY {0})",
    "CURRENT_DATE": "CURRENT_DATE",
    "CURRENT_TIMESTAMP": "CURRENT_TIMESTAMP",
}
# DuckDB lacks these, so test_everyday_functions.py has their values.
WORKED_OUT = ["OVERLAY", "TO_CHAR", "TO_DATE"]
# The functions of nested types, of casts and of zones have tests of their own.
OF_OTHER_TYPES = (
    r"(ARRAY|LIST|MAP|JSON|STRUCT)(_(?!AGG).*)?|RANGE|GENERATE_SERIES|FLATTEN|ELEMENT_AT|TO_JSON"
    r"|TRY_CAST|TIMEZONE|COLLATE|INTEGER_DIVIDE|DECIMAL_DIVIDE|TO_TIMESTAMP"
)
COMPARISONS = ["=", "<>", "<", ">=", "IS DISTINCT FROM"]
OPERATORS = {
    "{0} + {1}": ["number, number", "date, integer", "datetime, interval", "interval, timestamp", "date, time"],
    "{0} - {1}": ["number, number", "date, integer", "datetime, interval", "timestamp, timestamp"],
    "{0} * {1}": ["number, number", "interval, integer", "integer, interval"],
    "{0} / {1}": ["number, number", "interval, integer"],
    "{0} % {1}": ["number, number"],
    "- {0}": ["number", "interval"],
    "{0} || {1}": ["text, text", "text, number", "datetime, text"],
    **{f"{{0}} {operator} {{1}}": ["T, T"] for operator in COMPARISONS},
    **dict.fromkeys(["{0} AND {1}", "{0} OR {1}"], ["boolean, boolean"]),
    **dict.fromkeys(["NOT {0}", "{0} IS TRUE", "{0} IS NOT FALSE"], ["boolean"]),
    **dict.fromkeys(["{0} LIKE {1}", "{0} ILIKE {1}"], ["text, text"]),
    **dict.fromkeys(["{0} IN ({1}, {2})", "{0} BETWEEN {1} AND {2}"], ["T, T, T"]),
    **dict.fromkeys(["COALESCE({0}, {1})", "ARRAY[{0}, {1}]"], ["T, T"]),
    "{0} IS NULL": ["any"],
    "CASE WHEN {0} THEN {1} ELSE {2} END": ["boolean, T, T"],
    "CASE WHEN {0} THEN {1} END": ["boolean, any"],
    "({0})[{1}]": ["array, integer"],
    "{0} = ANY ({1})": ["integer, number array"],
    **{f"CAST({{0}} AS {name})": ["number", "boolean", "text"] for name in [*NUMBERS, "BOOLEAN"]},
    **{f"CAST({{0}} AS {name})": ["timestamp", "text"] for name in DATES},
    "CAST({0} AS VARCHAR)": ["any"],
}


@dataclass(frozen=True)
class Call:
    name: str
    kind: str  # scalar, aggregate or window
    form: str  # The SQL, with a numbered gap for each argument that is not a literal.
    types: tuple  # Of those arguments.

    def matches(self, pattern):
        """By its name, or by its name and first types."""
        return re.match(f"({pattern})( |$)", " ".join([self.name, *self.types])) is not None


def parameter_lists(parameters):
    """With none of the optional parameters, and with all."""
    required, whole = parameters.split("[")[0], re.sub(r"[][]", "", parameters)
    for text in dict.fromkeys([required.strip(), whole]):
        words = [word.strip() for word in text.split(",") if word.strip()]
        yield [words[place - 1] if word == "..." else word for place, word in enumerate(words)]


def type_lists(words):
    for types in itertools.product(*(TYPES[word] for word in words)):
        pairs = list(zip(words, types, strict=True))
        alike = {name for word, name in pairs if word == "T"}
        alike |= {name.removesuffix("[]") for word, name in pairs if word == "T array"}
        if len(alike) <= 1 or any(alike <= set(family) for family in FAMILIES):
            yield types


def calls_of_function(name, kind, words):
    own = iter(next((lists for pattern, lists in LITERALS_OF.items() if re.fullmatch(pattern, name)), []))
    gaps = itertools.count()
    choices = [[f"{{{next(gaps)}}}"] if word in TYPES else next(own, None) or LITERALS[word] for word in words]
    form = FORMS.get(name, name + "({})")
    return [
        Call(name, kind, form.replace("{}", ", ".join(arguments)) if "{}" in form else form.format(*arguments), types)
        for arguments in itertools.product(*choices)
        for types in type_lists([word for word in words if word in TYPES])
    ]


def narrowed_first(signature):
    """Where hardly any edge value is valid for the first argument."""
    signature = re.sub(r"^(DATE_PART|DATE_TRUNC)\(text", r"\1('text'", signature)
    return signature.replace("TIME_BUCKET(interval", "TIME_BUCKET(width")


def overloads():
    """For each overload, a list with a call for each choice of types."""
    for function in json.loads(tufa("functions", "--format", "json").stdout):
        name = function["name"]
        if name in WORKED_OUT or re.fullmatch(OF_OTHER_TYPES, name):
            continue
        for signature in function["signatures"]:
            for words in parameter_lists(NARROWED.get(name) or narrowed_first(signature)[len(name) + 1 : -1]):
                yield calls_of_function(name, function["kind"], words)
    for form, signatures in OPERATORS.items():
        name = " ".join(re.sub(r"\{\d\}", "x", form).split())
        for signature in signatures:
            yield [Call(name, "scalar", f"({form})", types) for types in type_lists(signature.split(", "))]
