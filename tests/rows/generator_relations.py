"""Random joins, groups, windows and subqueries over the three-column tables of schema.sql."""

import re
from dataclasses import dataclass, replace

from generator_base import COMPARISONS, TRUTHS, Generator, Query

TABLES = ["loose"] * 3 + ["keyed"] * 3 + ["spread"] * 3 + ["copied", "copied", "vacant"]


@dataclass(frozen=True)
class Scope:
    numbers: tuple = ()
    texts: tuple = ()
    outer: tuple = ()  # Numbers of the queries around this one.
    tables: tuple = ()  # WITH clauses in reach.
    depth: int = 0  # How much further subqueries may nest.

    def inner(self, correlated=True):
        return Scope(outer=self.outer + (self.numbers if correlated else ()), tables=self.tables, depth=self.depth - 1)

    def flat(self):
        return replace(self, depth=0)

    def own(self):
        return replace(self, outer=(), depth=0)


class Relations(Generator):
    """Every query, at every level, has the columns a (number), b (number) and s (text)."""

    def __init__(self, seed):
        super().__init__(seed)
        self.budget = self.pick(1, 1, 2, 2, 3, 4)

    def statement(self):
        sql = self.query(Scope(depth=3))
        if self.chance(0.6):
            return Query(sql)
        if not re.search(r"LIMIT \d( OFFSET 1)?$", sql):
            sql += self.total_order(["1", "2", "3"])
        return Query(sql, ordered=True)

    def nests(self, scope, share):
        allowed = scope.depth > 0 and self.budget > 0 and self.chance(share)
        self.budget -= allowed
        return allowed

    def column(self, scope):
        if scope.outer and (not scope.numbers or self.chance(0.3)):
            return self.pick(*scope.outer)
        return self.pick(*scope.numbers) if scope.numbers else "1 + 0"

    def constant(self):
        if self.chance(0.1):
            return self.pick("CAST('2' AS INTEGER)", "(3 - 2)", "CAST(TRUE AS INTEGER)", "(7 / 2)", "NULLIF(1, 1)")
        return self.pick("0", "1", "1", "2", "3", "4", "1.5", "CAST(NULL AS INTEGER)")

    def number(self, scope, size=2):
        if self.nests(scope, 0.1):
            return self.scalar_subquery(scope)
        if size == 0 or self.chance(0.65):
            return self.column(scope) if self.chance(0.85) else self.constant()
        form = self.pick(
            "({} + {})", "({} - {})", "({} * {})", "COALESCE({}, {})", "NULLIF({}, {})", "GREATEST({}, {})", "CASE"
        )
        if form == "CASE":
            form = f"CASE WHEN {self.condition(scope, size - 1)} THEN {{}} ELSE {{}} END"
        return form.format(self.number(scope, size - 1), self.number(scope, size - 1))

    def text(self, scope):
        if not scope.texts or self.chance(0.15):
            return self.pick("'x'", "'y'")
        return self.pick("{}", "{}", "{}", "COALESCE({}, 'y')", "({} || '')").format(self.pick(*scope.texts))

    def condition(self, scope, size=2):
        if self.nests(scope, 0.35):
            return self.subquery_test(scope)
        if self.chance(0.04):
            return self.pick(*TRUTHS)
        if size > 0 and self.chance(0.3):
            form = self.pick(
                "({} AND {})",
                "({} AND {})",
                "({} OR {})",
                "({} OR {})",
                "(NOT {})",
                "(({}) IS NOT FALSE)",
                "(({}) IS NULL)",
            )
            return form.format(*(self.condition(scope, size - 1) for _ in range(form.count("{}"))))
        value, kind = self.number(scope, size), self.random.randrange(10)
        if kind == 0:
            return f"{value} IS {self.pick('', 'NOT ')}NULL"
        if kind == 1:
            return f"{value} {self.pick('', 'NOT ')}IN ({self.constant()}, {self.constant()}, {self.pick('2', '5')})"
        if kind == 2:
            return f"{self.text(scope)} {self.pick(*COMPARISONS)} {self.text(scope)}"
        if kind == 3:
            return f"{value} {self.pick('', 'NOT ')}BETWEEN {self.constant()} AND {self.pick('2', '3', self.column(scope))}"
        if kind == 4:
            return f"({value} IS {self.pick('', 'NOT ')}DISTINCT FROM {self.number(scope, 0)})"
        return f"{value} {self.pick(*COMPARISONS)} {self.constant() if kind < 7 else self.number(scope, 0)}"

    def subquery_test(self, scope):
        inner, kind = scope.inner(self.chance(0.75)), self.random.randrange(3)
        if kind == 0:
            return f"{self.pick('', 'NOT ')}EXISTS ({self.query(inner)})"
        operator = self.pick("IN", "NOT IN") if kind == 1 else f"{self.pick(*COMPARISONS)} {self.pick('ANY', 'ALL')}"
        return f"({self.number(scope.flat(), 1)} {operator} ({self.one_column(inner)}))"

    def one_column(self, scope):
        if self.chance(0.5):
            return f"SELECT {self.pick('a', 'b')} FROM ({self.query(scope)}) {self.name()}"
        source, scope = self.source(scope)
        return f"SELECT {self.number(scope, 1)} FROM {source}{self.where(scope)}"

    def scalar_subquery(self, scope):
        inner, kind = scope.inner(self.chance(0.85)), self.random.randrange(6)
        if kind == 0:
            return f"({self.one_column(inner)} ORDER BY 1{self.pick('', ' DESC')} LIMIT 1{self.pick('', ' OFFSET 1')})"
        if kind == 1:
            alias = self.name()
            key = self.pick(f"{alias}.a", f"{alias}.a + 1")
            value = self.pick(f"{alias}.b", f"{alias}.b + {self.column(scope)}", "7")
            return f"(SELECT {value} FROM keyed {alias} WHERE {key} = {self.column(scope)})"
        source, inner = self.source(inner)
        having = f" HAVING {self.aggregate(inner)} > {self.constant()}" if self.chance(0.15) else ""
        return f"(SELECT {self.aggregate(inner)}{self.pick('', '', ' + 1')} FROM {source}{self.where(inner)}{having})"

    def aggregate(self, scope, distinct=True):
        # An aggregate of outer columns alone would belong to the outer query.
        value = self.column(scope.own())
        if self.chance(0.25):
            value = self.pick(
                f"{value} + {self.number(scope.flat(), 0)}",
                f"CASE WHEN {self.condition(scope.own(), 0)} THEN {value} END",
            )
        forms = ["COUNT(*)", "COUNT({})", "SUM({})", "MIN({})", "MAX({})"]
        call = self.pick(*forms, *(["COUNT(DISTINCT {})", "SUM(DISTINCT {})"] if distinct else [])).format(value)
        return call + (f" FILTER (WHERE {self.condition(scope.own(), 0)})" if self.chance(0.1) else "")

    def window(self, scope):
        own = scope.own()
        partition = f"PARTITION BY {self.pick(*own.numbers, *own.texts)} " if self.chance(0.7) else ""
        order = f"ORDER BY {self.column(own)}{self.pick('', ' DESC', ' NULLS FIRST')}"
        total_order = "ORDER BY " + ", ".join(own.numbers + own.texts)
        frame = self.pick(
            "", "RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING", "GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE GROUP"
        )
        return self.pick(
            f"{self.pick('RANK', 'DENSE_RANK')}() OVER ({partition}{order})",
            f"{self.aggregate(own, distinct=False)} OVER ({partition})",
            f"{self.aggregate(own, distinct=False)} OVER ({partition}{order} {frame})",
            f"{self.pick('ROW_NUMBER()', f'LAG({self.column(own)})')} OVER ({partition}{total_order})",
            f"SUM({self.column(own)}) OVER ({partition}{total_order} ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING)",
        )

    def table(self, scope, left=None):
        alias = self.name()
        if left is not None and self.nests(scope, 0.2):
            source = f"LATERAL ({self.query(left.inner())})"
        elif self.nests(scope, 0.25):
            source = f"({self.query(scope.inner(False))})"
        elif self.chance(0.04):
            source = "(SELECT * FROM (VALUES (1, 2, 'x'), (NULL, 1, 'y'), (3, 3, NULL)) v (a, b, s))"
        else:
            source = self.pick(*scope.tables) if scope.tables and self.chance(0.6) else self.pick(*TABLES)
        return f"{source} {alias}", (f"{alias}.a", f"{alias}.b"), (f"{alias}.s",)

    def source(self, scope):
        sql, numbers, texts = self.table(scope)
        for _ in range(self.pick(0, 0, 0, 1, 1, 2, 3) if scope.depth > 2 else self.pick(0, 0, 0, 1)):
            kind = self.pick("", "", "LEFT", "LEFT", "RIGHT", "FULL", "CROSS")
            left = replace(scope, numbers=numbers, texts=texts)
            right, more_numbers, more_texts = self.table(scope, left if kind in ("", "CROSS") else None)
            on = f"{self.pick(*numbers)} {self.pick('=', '=', '=', '=', '<')} {self.pick(*more_numbers)}"
            numbers, texts = numbers + more_numbers, texts + more_texts
            if self.chance(0.35):
                both = replace(scope, numbers=numbers, texts=texts)
                on += f" {self.pick('AND', 'AND', 'OR')} {self.condition(both if kind == '' else both.own(), 1)}"
            sql += f" {kind} JOIN {right}" + ("" if kind == "CROSS" else f" ON {on}")
        return sql, replace(scope, numbers=numbers, texts=texts)

    def where(self, scope):
        conjuncts = [self.condition(scope) for _ in range(self.pick(0, 1, 1, 2))]
        if scope.outer and self.chance(0.6):
            conjuncts.append(f"{self.pick(*scope.numbers)} {self.pick('=', '=', '=', '<')} {self.pick(*scope.outer)}")
        return " WHERE " + " AND ".join(conjuncts) if conjuncts else ""

    def grouped(self, source, scope):
        x, y, text = self.column(scope.own()), self.column(scope.own()), self.pick(*scope.texts)
        # In a correlated subquery, DuckDB loses the empty set's row where there is no input.
        beside = f"{y}, " if scope.outer else ""
        key, keys = self.pick(
            (self.aggregate(scope), ""),
            (x, f"{x}"),
            (x, f"{x}, {y}"),
            (f"{x} + 1", f"{x} + 1, {text}"),
            (x, f"{beside}ROLLUP ({x}, {text})"),
            (f"GROUPING({x}, {text})", f"{beside}CUBE ({x}, {text})"),
            (x, f"{y}, GROUPING SETS (({x}, {text}), ({x}), ({x}))"),
        )
        label = text if text in keys else f"MAX({text})"
        having = ""
        if self.chance(0.3):
            above = replace(scope, numbers=(x,) if key == x else (), texts=())
            having = " HAVING " + self.pick(f"{self.aggregate(scope)} > {self.constant()}", self.condition(above, 1))
        elif scope.outer and not keys:
            # Without a count, DuckDB may lose the row of a correlated aggregate that has no input.
            having = "<< HAVING COUNT(*) >= 0>>"
        group_by = f" GROUP BY {keys}" if keys else ""
        return f"SELECT {key} AS a, {self.aggregate(scope)} AS b, {label} AS s FROM {source}{self.where(scope)}{group_by}{having}"

    def select(self, scope):
        source, scope = self.source(scope)
        if self.chance(0.3):
            return self.grouped(source, scope)
        second = self.window(scope) if self.chance(0.2) else self.number(scope)
        if self.nests(scope, 0.12):
            second = f"CAST({self.subquery_test(scope)} AS INTEGER)"
        items = f"{self.number(scope)} AS a, {second} AS b, {self.text(scope)} AS s"
        return f"SELECT {self.pick('', '', '', 'DISTINCT ')}{items} FROM {source}{self.where(scope)}"

    def query(self, scope):
        prefix = ""
        if not scope.outer and self.nests(scope, 0.12):
            name = self.name()
            prefix = f"WITH {name} AS ({self.query(scope.inner(False))}) "
            scope = replace(scope, tables=(*scope.tables, name))
        sql = self.select(scope)
        while self.nests(scope, 0.15):
            operator = self.pick("UNION", "UNION", "INTERSECT", "EXCEPT") + self.pick("", " ALL")
            sql = f"({sql}) {operator} ({self.select(scope)})"
        if self.chance(0.12):
            sql += f" ORDER BY 1{self.pick('', ' DESC')}, 2, 3 LIMIT {self.pick(0, 1, 2, 3, 5)}{self.pick('', ' OFFSET 1')}"
        return prefix + sql
