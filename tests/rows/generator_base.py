"""What the random generators share."""

import random
import re
from dataclasses import dataclass

COMPARISONS = ["=", "=", "=", "<>", "<", "<=", ">", ">="]
TRUTHS = [
    *("TRUE", "FALSE", "CAST(NULL AS BOOLEAN)", "CAST('true' AS BOOLEAN)", "'false'::BOOLEAN", "CAST('t' AS BOOLEAN)"),
    *("CAST(1 AS BOOLEAN)", "CAST(0 AS BOOLEAN)", "(1 = 1)", "(1 > 2)", "('a' < 'b')", "(NOT 'true'::BOOLEAN)"),
]


@dataclass(frozen=True)
class Query:
    """A query with one right answer.

    Where DuckDB lacks a form or departs from tufa's meaning, <<text>> is for DuckDB alone, and @<text>@ for tufa alone.
    """

    text: str
    ordered: bool = False
    # Whether the last digits of a result depend on the order of summing.
    rough: bool = False

    @property
    def sql(self):
        return re.sub(r"<<.*?>>|@<|>@", "", self.text)

    @property
    def reference(self):
        return re.sub(r"<<(.*?)>>|@<.*?>@", r"\1", self.text)


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0

    def chance(self, share):
        return self.random.random() < share

    def pick(self, *choices):
        return self.random.choice(choices)

    def name(self):
        self.names += 1
        return f"q{self.names}"

    def direction(self):
        return self.pick("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")

    def total_order(self, keys):
        return " ORDER BY " + ", ".join(key + self.direction() for key in self.random.sample(keys, len(keys)))

    def limit(self):
        return f" LIMIT {self.pick(1, 2, 3, 5)}{self.pick('', '', ' OFFSET 1')}"
