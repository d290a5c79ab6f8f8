"""Random queries over random materialized views, with useMaterializedViews on and off.

For more than the test runs: python tests/rows/random_views.py FIRST_SEED CATALOGS
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
from harness import STANDARD, answers, comparable, same_rows

SCHEMA = """
CREATE TABLE region (id INTEGER PRIMARY KEY, name VARCHAR NOT NULL);
CREATE TABLE buyer (id INTEGER PRIMARY KEY, region INTEGER REFERENCES region, tier INTEGER, name VARCHAR);
CREATE TABLE item (id INTEGER PRIMARY KEY, kind VARCHAR NOT NULL, price DECIMAL(6,2));
CREATE TABLE sale (
  id INTEGER PRIMARY KEY, buyer INTEGER NOT NULL REFERENCES buyer, item INTEGER REFERENCES item,
  sold TIMESTAMP, qty INTEGER, big BIGINT NOT NULL, amount DECIMAL(8,2), weight DOUBLE, note VARCHAR);
CREATE TABLE tag (item INTEGER, label VARCHAR);
"""
ROWS = """
CREATE MACRO pick(i, salt, n) AS CAST(hash(i, salt) % n AS INTEGER);
CREATE MACRO maybe(i, salt, v) AS CASE WHEN hash(i, salt, 0) % 7 > 0 THEN v END;
INSERT INTO region VALUES (0, 'a'), (1, 'b'), (2, 'b'), (3, 'c');
INSERT INTO buyer SELECT i, maybe(i, 1, pick(i, 1, 3)), maybe(i, 2, pick(i, 2, 4)), maybe(i, 3, chr(97 + pick(i, 3, 3))) FROM range(9) t (i);
INSERT INTO item SELECT i, chr(97 + pick(i, 4, 3)), maybe(i, 5, pick(i, 5, 9) / 2.0) FROM range(7) t (i);
INSERT INTO sale SELECT i, pick(i, 6, 8), maybe(i, 7, pick(i, 7, 6)), maybe(i, 8, TIMESTAMP '2024-12-29' + to_hours(pick(i, 8, 24) * 7)),
  maybe(i, 9, pick(i, 9, 5)), pick(i, 10, 4), maybe(i, 11, pick(i, 11, 20) / 4.0), maybe(i, 12, pick(i, 12, 6) / 2.0),
  maybe(i, 13, ['1', '2', 'x'][1 + CASE WHEN pick(i, 10, 4) = 0 THEN 2 ELSE pick(i, 13, 2) END]) FROM range(120) t (i);
INSERT INTO tag VALUES (0, 'a'), (0, 'a'), (0, 'b'), (1, 'b'), (3, NULL), (NULL, 'a'), (9, 'c');
"""
# Each alias, with its table, the alias that it is joined to, and how.
JOINS = {
    "b": ("buyer", "s", "s.buyer = b.id"),
    "i": ("item", "s", "s.item = i.id"),
    "r": ("region", "b", "b.region = r.id"),
    "t": ("tag", "s", "t.item = s.item"),
    "z": ("sale", "s", "z.id = s.qty"),
}
CHANCES = {"b": 0.4, "i": 0.35, "r": 0.35, "t": 0.12, "z": 0.1}
KEYS = [
    *["s.buyer", "s.item", "s.qty", "s.big", "s.note", "DATE_TRUNC('day', s.sold)", "YEAR(s.sold)", "s.qty + 1"],
    *["b.id", "b.tier", "b.region", "UPPER(b.name)", "i.id", "i.kind", "r.name", "t.label", "z.qty"],
]
VALUES = [*KEYS, "s.id", "s.sold", "s.amount", "s.weight", "b.name", "i.price", "r.id", "s.amount * i.price", "z.big"]
CALLS = [
    *["COUNT(*)", "SUM(s.amount)", "COUNT(s.amount)", "AVG(s.amount)", "SUM(s.qty)", "COUNT(s.qty)", "AVG(s.qty)"],
    *["SUM(s.big)", "AVG(s.big)", "COUNT(s.id)", "MIN(s.weight)", "MAX(s.qty)", "COUNT(DISTINCT s.buyer)"],
    *["SUM(s.amount) FILTER (WHERE s.qty > 1)", "MEDIAN(s.qty)", "SUM(i.price)", "MAX(b.tier)", "COUNT(t.label)"],
]
# The conditions in each row are about one thing, so some imply others.
CONDITIONS = [
    ["s.qty > 0", "s.qty >= 1", "s.qty > 2", "s.qty BETWEEN 1 AND 3", "s.qty IN (1, 2)", "s.qty = 2", "s.qty <> 0"],
    ["s.qty IS NOT NULL", "s.qty IS NULL", "s.qty = s.buyer", "s.qty < s.big", "(s.qty = 1 OR s.big = 2)"],
    ["s.big < 3", "s.big <= 3", "s.big = 1", "s.big NOT IN (0, 3)", "(s.big = 1 AND s.qty = 1 OR s.big = 2)"],
    ["s.sold >= DATE '2024-12-31'", "s.sold >= TIMESTAMP '2025-01-01 07:00:00'", "YEAR(s.sold) = 2025"],
    ["s.item > 1", "s.item IS NOT NULL", "i.id > 1", "i.id = 3", "i.kind <> 'a'", "i.kind = 'b'", "i.id IS NULL"],
    ["s.buyer < 6", "b.id < 6", "b.id < 4", "b.tier = 1", "b.tier >= 1", "r.name = 'b'", "b.tier = s.qty"],
    ["s.note LIKE '1%'", "t.label = 'a'", "z.qty > 1", "CASE WHEN s.big > 0 THEN CAST(s.note AS INTEGER) END = 1"],
]


@dataclass
class Shape:
    joins: dict  # Each alias, and its kind of join.
    conditions: list = field(default_factory=list)
    items: list = field(default_factory=list)
    calls: list | None = None
    having: str = ""

    def can_say(self, sql):
        return set(re.findall(r"\b([a-z])\.", sql)) <= {"s", *self.joins}

    def sql(self, grouping="{}"):
        items = self.items + (self.calls or [])
        sql = f"SELECT {', '.join(f'{item} AS c{place}' for place, item in enumerate(items))} FROM sale s"
        sql += "".join(f" {kind} {JOINS[alias][0]} {alias} ON {JOINS[alias][2]}" for alias, kind in self.joins.items())
        sql += f" WHERE {' AND '.join(self.conditions)}" * bool(self.conditions)
        sql += f" GROUP BY {grouping.format(', '.join(self.items))}" * bool(self.calls is not None and self.items)
        return sql + f" HAVING {self.having}" * bool(self.having)


class Generator(random.Random):
    def some(self, shape, choices, least, most):
        possible = [each for each in choices if shape.can_say(each)]
        return self.sample(possible, min(self.randint(least, most), len(possible)))

    def shape(self, is_view):
        """A view has more columns and fewer filters. Nothing else ties a query to any view."""
        shape = Shape({})
        for alias, (_, partner, _) in JOINS.items():
            if partner in ("s", *shape.joins) and self.random() < CHANCES[alias]:
                shape.joins[alias] = "LEFT JOIN" if self.random() < 0.25 else "JOIN"
        for row in self.sample(CONDITIONS, self.choice([0, 1, 1, 1, 2] if is_view else [0, 1, 1, 2, 2])):
            shape.conditions += self.some(shape, row, 1, 1)
        if self.random() < 0.35:
            shape.items = self.some(shape, VALUES, *((4, 9) if is_view else (1, 3)))
            return shape
        shape.items = self.some(shape, KEYS, *((0, 6) if is_view else (0, 2)))
        shape.calls = self.some(shape, CALLS, *((4, 12) if is_view else (0 if shape.items else 1, 2)))
        if self.random() < 0.12:
            shape.having = f"COUNT(*) > {self.randint(1, 3)}"
        return shape

    def query(self):
        sql = self.shape(is_view=False).sql("ROLLUP ({})" if self.random() < 0.1 else "{}")
        form = self.random()
        if form < 0.08:
            return f"WITH q AS ({sql}) SELECT x.c0, COUNT(*) FROM q x JOIN q y ON x.c0 = y.c0 GROUP BY 1"
        if form < 0.16:
            inner = self.shape(is_view=False)
            inner.conditions.append(f"s.buyer = o.{self.choice(['id', 'tier'])}")
            return f"SELECT o.id, (SELECT COUNT(c0) FROM ({inner.sql()}) q) FROM buyer o"
        if form < 0.22:
            return (
                f"SELECT r.id, q.c0 FROM region r LEFT JOIN ({sql}) q ON CAST(q.c0 AS VARCHAR) = CAST(r.id AS VARCHAR)"
            )
        return sql


def make_views(generator, con, count):
    """Stores them in DuckDB, and returns tufa's catalog of them."""
    ddl, facts, day = "", {}, "DATE_TRUNC('day', s.sold)"
    for name in (f"view_{number}" for number in range(count)):
        shape = generator.shape(is_view=True)
        ddl += f"CREATE MATERIALIZED VIEW {name} AS {shape.sql()};\n"
        con.execute(f"CREATE TABLE {name} AS {shape.sql()}")
        if day in shape.items and generator.random() < 0.5:
            column = f"c{shape.items.index(day)}"
            facts[name] = {"completeUntil": {column: "2025-01-02"}}
            # What it has from then on must not count.
            con.execute(f"INSERT INTO {name} FROM {name} WHERE ({column} < '2025-01-02') IS NOT TRUE")
    return ddl, facts


def compare(seed, folder, views=25, queries=100):
    """How many queries were answered from a view and in which way, and those that gave other rows."""
    generator, con = Generator(seed), duckdb.connect(config={"threads": 1})
    con.execute(SCHEMA + ROWS + STANDARD)
    ddl, facts = make_views(generator, con, views)
    (folder / "schema.sql").write_text(SCHEMA + ddl)
    (folder / "facts.json").write_text(json.dumps({"tables": facts}))
    catalog = ["--catalog", folder / "schema.sql", "--catalog", folder / "facts.json"]
    sqls = [generator.query() for _ in range(queries)]
    rewrite = ["rewrite", "--dialect", "duckdb", "--format", "json", "--set", "query.plan.cache.enabled=true"]
    on, off = (answers([*rewrite, "--set", f"useMaterializedViews={uses}"], sqls, catalog) for uses in (True, False))
    counts, faults = Counter(queries=queries), []
    for sql, with_views, without in zip(sqls, on, off, strict=True):
        assert "error" not in with_views and "view_" not in without["sql"], (sql, with_views, without)
        if used := re.findall(r'"(view_\d+)" AS', with_views["sql"]):
            counts.update(answered=1, with_newer_facts=any(name in facts for name in used))
        written, *rewritten = (
            [comparable(row) for row in con.execute(each).fetchall()]
            for each in (sql, with_views["sql"], without["sql"])
        )
        if not all(same_rows(written, rows) for rows in rewritten):
            faults.append((seed, sql, [line for line in ddl.splitlines() if line.split()[3] in used]))
    return counts, faults


if __name__ == "__main__":
    totals = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        for each_seed in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
            seen, wrong = compare(each_seed, Path(temporary))
            totals.update(seen, wrong=len(wrong))
            for fault in wrong:
                print(*fault, sep="\n  ")
    print(dict(totals))
    sys.exit(totals["wrong"] > 0)
