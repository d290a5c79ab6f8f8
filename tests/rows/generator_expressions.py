"""Random expressions of every type, over edge values."""

import re
from dataclasses import dataclass

from edge_values import ARRAYS, EDGES, cast_from_text, literal
from generator_base import COMPARISONS, TRUTHS, Generator

TYPES = {
    "integer": ["TINYINT", "SMALLINT", "INTEGER", "INTEGER", "BIGINT"],
    "decimal": ["DECIMAL(6,2)"] * 4 + ["DECIMAL(30,20)", "DECIMAL(38,0)"],
    "float": ["REAL", "DOUBLE", "DOUBLE"],
    "text": ["VARCHAR"],
    "bytes": ["VARBINARY"],
    "date": ["DATE"],
    "time": ["TIME"],
    "timestamp": ["TIMESTAMP"],
    "interval": ["INTERVAL"],
}
GROUPS = {
    "exact": ["integer", "decimal"],
    "number": ["integer", "decimal", "float"],
    "datetime": ["date", "timestamp"],
    "any": ["integer", "decimal", "float", "text", "interval"] * 3
    + ["float", "boolean", "boolean", "date", "date", "timestamp", "time", "bytes", "array"],
}
# What widens to a kind, and what compares with it.
NARROWER = {"decimal": "exact", "float": "number", "timestamp": "datetime"}
PEERS = {"integer": "number", "decimal": "number", "float": "number", "date": "datetime", "timestamp": "datetime"}
# Two values of these kinds can be equal without being the same.
HAS_TWINS = ("float", "interval", "caseless")

# {same} is the kind that is being made. {narrower} and {peer} follow it.
OF_ANY_KIND = [
    "CASE WHEN {boolean} THEN {same} ELSE {narrower} END",
    "CASE WHEN {boolean} THEN {narrower} WHEN {boolean} THEN {same} END",
    "CASE {integer} WHEN {number} THEN {narrower} ELSE {same} END",
    "COALESCE({same}, {narrower})",
    "COALESCE({narrower}, NULL, {same})",
    "NULLIF({same}, {peer})",
    "GREATEST({same}, {narrower})",
    "LEAST({narrower}, {same})",
]
FORMS = {
    "integer": [
        *("({integer} + {digit})", "({integer} - {integer})", "({integer} * {digit})", "(- {integer})"),
        *("({integer} / {integer})", "({integer} % {integer})", "(10 / {integer})", "ABS({integer})", "SIGN({number})"),
        *("CAST({integer} AS BIGINT)", "CAST({number} AS INTEGER)", "CAST({boolean} AS INTEGER)", "LENGTH({text})"),
        *("EXTRACT(DAY FROM {interval})", "EXTRACT(MONTH FROM {interval})", "EXTRACT(DAY FROM {datetime})"),
        *("YEAR({datetime})", "({date} - {date})", "({array})[{digit}]", "STRPOS({text}, {text})"),
        "(CAST({integer} AS BIGINT)" + " - 0" * 33 + " - {integer})",
    ],
    "decimal": [
        *("({decimal} + {exact})", "({exact} - {decimal})", "({decimal} * {digit})", "({decimal} * 1.5)"),
        *("(- {decimal})", "ABS({decimal})", "ROUND({decimal}, 1)", "ROUND({decimal})", "FLOOR({decimal})"),
        *("CAST({exact} AS DECIMAL(38,10))", "CAST({decimal} AS DECIMAL(12,1))", "CAST({integer} AS DECIMAL(20,0))"),
    ],
    "float": [
        *("({float} + {number})", "({number} - {float})", "({float} * {number})", "({float} / {float})"),
        *("({float} + 0)", "({float} * 1)", "({float} * 0)", "(0 - {float})", "(- {float})", "ABS({float})"),
        *("({decimal} / {exact})", "CAST({number} AS DOUBLE)", "CAST({exact} AS REAL)", "ATAN2({float}, -1)"),
        *("(1e0 / {float})", "ROUND({float})", "ROUND({float}, 1)", "CEIL({float})", "SQRT(ABS({float}))"),
    ],
    "text": [
        *("CAST({any} AS VARCHAR)", "CAST({float} AS VARCHAR)", "CAST({interval} AS VARCHAR)", "({text} || {text})"),
        *("CAST({exact} AS VARCHAR)", "({text} || {integer})", "CONCAT({text}, {any})", "LOWER({text})"),
        *("UPPER({text})", "TRIM({text})", "SUBSTRING({text}, {digit}, 2)", "REPLACE({text}, {text}, 'xyz')"),
        "<<LEFT(>>CAST({text} AS VARCHAR(2))<<, 2)>>",
    ],
    "boolean": [
        *("({boolean} AND {boolean})", "({boolean} OR {boolean})") * 3,
        *("(NOT {boolean})", "({boolean} IS TRUE)", "({boolean} IS NOT FALSE)", "({any} IS NULL)"),
        *("({text} LIKE {text})", "({text} LIKE 'a%')", "({text} NOT ILIKE '_')", "({integer} = ANY ({array}))"),
        *("CAST({number} AS BOOLEAN)", "({integer} <> ALL ({array}))"),
    ],
    "date": ["({date} + {digit})", "({date} - {digit})", "CAST({timestamp} AS DATE)"],
    "time": ["({time} + {interval})", "CAST({timestamp} AS TIME)"],
    "timestamp": [
        *("({timestamp} + {interval})", "({timestamp} - {interval})", "CAST({date} + {interval} AS TIMESTAMP)"),
        *("CAST({date} AS TIMESTAMP)", "DATE_TRUNC('month', {timestamp})", "({date} + {time})"),
    ],
    "interval": [
        *("({interval} + {interval})", "({interval} - {interval})", "(- {interval})", "({interval} * {digit})"),
        "({timestamp} - {timestamp})",
    ],
    "bytes": [],
    "array": ["ARRAY[{integer}, {integer}]", "ARRAY[{integer}, NULL]"],
}
# Each tells apart two values that are equal.
TELLS = {
    "caseless": ["(ASCII({}) > 90)"],
    "float": ["(CAST({} AS VARCHAR) LIKE '-%')", "(ATAN2({}, -1) > 0)"],
    "interval": [
        "(EXTRACT(MONTH FROM {}) = 1)",
        "(EXTRACT(DAY FROM {}) > 0)",
        "(DATE '2024-01-31' + {} < DATE '2024-03-01')",
    ],
}


@dataclass(frozen=True)
class Value:
    sql: str
    kind: str
    # It stands for several equal values, as a group's key does, so it may only be compared and returned.
    blurred: bool = False


class Expressions(Generator):
    """`columns` is always a list of the Values in reach."""

    groups = GROUPS
    forms = FORMS
    of_any_kind = OF_ANY_KIND

    def kind(self, group="any"):
        return self.pick(*self.groups.get(group, [group]))

    def constant(self, kind):
        if kind == "boolean":
            return self.pick(*TRUTHS)
        if kind == "array":
            return self.pick(*ARRAYS, "CAST(NULL AS INTEGER[])")
        type_name = self.pick(*TYPES[kind])
        if self.chance(0.06):
            return f"CAST(NULL AS {type_name})"
        text = self.pick(*EDGES[type_name])
        if self.chance(0.4) or (kind == "decimal" and "." not in text):
            return cast_from_text(text, type_name)
        return literal(text, type_name)

    def leaf(self, kind, columns):
        choices = [column.sql for column in columns if column.kind == kind and not column.blurred]
        return self.pick(*choices) if choices and self.chance(0.75) else self.constant(kind)

    def expression(self, group, columns, size=2):
        kind = self.kind(group)
        if kind == "boolean" and self.chance(0.55):
            return self.comparison(columns, max(size - 1, 0))
        if size == 0 or self.chance(0.25):
            return self.leaf(kind, columns)
        if self.chance(0.12):
            columns = []
        form = self.pick(*(self.forms[kind] if self.forms[kind] and self.chance(0.65) else self.of_any_kind))
        groups = {"same": kind, "narrower": NARROWER.get(kind, kind), "peer": PEERS.get(kind, kind)}

        def operand(match):
            if match[1] == "digit":
                return self.pick("0", "1", "2", "(-1)")
            return self.expression(groups.get(match[1], match[1]), columns, self.random.randrange(size))

        return re.sub(r"\{(\w+)\}", operand, form)

    def value(self, columns, size=2, group="any"):
        """Mostly of a kind that some column has."""
        if group == "any" and columns and self.chance(0.45):
            return self.pick(*columns)
        kind = self.kind(group)
        return Value(self.expression(kind, columns, size), kind)

    def peer(self, value, columns, size=0):
        return self.expression(self.pick(value.kind, PEERS.get(value.kind, value.kind)), columns, size)

    def comparison(self, columns, size):
        left = self.value(columns, size)
        if left.kind in TELLS and not left.blurred and self.chance(0.3):
            return self.tell(left)
        form = self.pick(
            *[f"{{0}} {self.pick(*COMPARISONS)} {{1}}"] * 5,
            f"{{0}} IS {self.pick('', 'NOT ')}DISTINCT FROM {{1}}",
            f"{{0}} {self.pick('', 'NOT ')}BETWEEN {{1}} AND {{2}}",
            f"{{0}} {self.pick('', 'NOT ')}IN ({{1}}, {{2}})",
            f"{{0}} {self.pick(*COMPARISONS)} {{1}} {self.pick('AND', 'OR')} {{0}} {self.pick(*COMPARISONS)} {{2}}",
        )
        return f"({form.format(left.sql, self.peer(left, self.pick([], columns)), self.peer(left, []))})"

    def tell(self, value):
        return self.pick("{}", "(NOT {})").format(self.pick(*TELLS[value.kind]).format(value.sql))

    def condition(self, columns):
        return self.expression("boolean", columns, self.pick(1, 1, 2))
