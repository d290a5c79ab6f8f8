"""Random queries in the forms beyond the standard's core, nested in those of generator_relations.py and around them."""

from dataclasses import replace

from generator_relations import TABLES, Relations

# Each is a number, made from the numbers {0} and {1} and the text {2}.
NUMBERS = [
    "TRY_CAST({2} || CAST(CAST({0} AS INTEGER) AS VARCHAR) AS INTEGER)",
    "TRY_CAST(REPLACE({2}, 'x', '2') AS INTEGER)",
    "TRY_CAST({0} * 50 AS TINYINT)",
    "list_transform([{0}, 1], item -> item + {1})[1]",
    "list_filter([{0}, {1}, 2], (item, place) -> item > place)[1]",
    "list_reduce([{0}, {1}], (total, item) -> total + item)",
    "(struct_pack(p := {0}, q := {1})).q",
    "[{0}, {1}, 3][2:][-2]",
]


class Forms(Relations):
    """As there, every query has the columns a (number), b (number) and s (text)."""

    def __init__(self, seed):
        super().__init__(seed)
        self.forms_left = self.pick(1, 2, 2, 3)

    def number(self, scope, size=2):
        if size == 0 or not self.chance(0.12):
            return super().number(scope, size)
        if self.nests(scope, 0.5):
            return f"ARRAY({self.one_column(scope.inner())} ORDER BY 1{self.pick('', ' DESC')})[{self.pick(1, 2, -1)}]"
        flat = scope.flat()
        return self.pick(*NUMBERS).format(self.number(flat, 0), self.number(flat, 0), self.text(flat))

    def select(self, scope):
        if self.forms_left == 0 or self.chance(0.3):
            return super().select(scope)
        self.forms_left -= 1
        forms = [self.distinct_on, self.with_ties, self.by_name, self.changed_star, self.aliases, self.unnested]
        return self.pick(*forms, self.pivoted, self.unpivoted, self.recursive, self.nearest, self.series)(scope)

    def derived(self, scope):
        """A subquery for FROM, and the scope that has its columns."""
        alias = self.name()
        columns = replace(scope, numbers=(f"{alias}.a", f"{alias}.b"), texts=(f"{alias}.s",))
        return f"({self.select(scope)}) {alias}", columns

    def enclosed(self, sql):
        """Under a plain SELECT, so that an ORDER BY or a set operation may follow."""
        return f"SELECT * FROM ({sql}) {self.name()}"

    def items(self, scope):
        return f"{self.number(scope)} AS a, {self.number(scope, 1)} AS b, {self.text(scope)} AS s"

    def distinct_on(self, scope):
        source, scope = self.source(scope)
        keys = self.random.sample(["1", "3", *scope.numbers, *scope.texts], self.pick(1, 1, 2))
        return self.enclosed(
            f"SELECT DISTINCT ON ({', '.join(keys)}) {self.items(scope)} FROM {source}{self.where(scope)}"
            + self.total_order(["1", "2", "3"])
        )

    def with_ties(self, scope):
        source, scope = self.derived(scope)
        order, count = f"ORDER BY {self.pick(*scope.numbers, *scope.texts)}{self.direction()}", self.pick(1, 2, 3)
        return self.enclosed(
            f"SELECT * FROM {source} <<QUALIFY RANK() OVER ({order}) <= {count}>>"
            f"@<{order} FETCH FIRST {count} ROWS WITH TIES>@"
        )

    def by_name(self, scope):
        other = f"SELECT {', '.join(self.random.sample('abs', self.pick(1, 2, 3)))} FROM {self.derived(scope)[0]}"
        return self.enclosed(f"({super().select(scope)}) UNION {self.pick('', 'ALL ')}BY NAME {other}")

    def changed_star(self, scope):
        source, scope = self.derived(scope)
        items = self.pick(
            f"* REPLACE ({self.number(scope)} AS b)",
            f"* EXCLUDE (s), {self.text(scope)} AS s",
            f"{self.number(scope)} AS a, * EXCLUDE (b) RENAME (a AS b)",
        )
        return self.pick(f"SELECT {items} FROM {source}", f"FROM {source} SELECT {items}") + self.where(scope)

    def aliases(self, scope):
        source, scope = self.source(scope)
        alias = self.name()
        later = replace(scope, numbers=(alias, alias, *scope.numbers), depth=0)
        items = f"{self.number(scope.flat())} AS {alias}, {self.items(later)}"
        return f"SELECT a, b, s FROM (SELECT {items} FROM {source}{self.where(self.pick(scope, later))}) {self.name()}"

    def unnested(self, scope):
        source, scope = self.source(scope)
        array = f"[{self.number(scope)}, {self.number(scope, 0)}, 2]"
        array = self.pick(array, f"list_filter({array}, item -> item > {self.column(scope)})")
        second = self.pick(f"UNNEST([{self.number(scope, 0)}, 1]) + 1", self.number(scope), self.window(scope))
        return f"SELECT UNNEST({array}) AS a, {second} AS b, {self.text(scope)} AS s FROM {source}{self.where(scope)}"

    def pivoted(self, scope):
        source, _ = self.derived(replace(scope, outer=()))
        call, values = self.pick("SUM(b)", "COUNT(b)", "MAX(b) + 1"), self.pick("'x', 'y'", "'x', NULL AS y")
        return f"SELECT a, x AS b, CAST(y IS NULL AS VARCHAR) AS s FROM {source} PIVOT ({call} FOR s IN ({values}))"

    def unpivoted(self, scope):
        source, _ = self.derived(replace(scope, outer=()))
        unpivot = f"UNPIVOT {self.pick('', 'INCLUDE NULLS ')}(amount FOR label IN (a AS x, b AS y))"
        return f"SELECT amount AS a, LENGTH(s) AS b, label AS s FROM {source} {unpivot}"

    def recursive(self, scope):
        """Its b counts the rounds, and ends them."""
        source, first = self.derived(replace(scope, outer=()))
        name, alias = self.name(), self.name()
        step = replace(
            first, numbers=(f"{name}.a", f"{alias}.a", f"{alias}.b"), texts=(f"{name}.s", f"{alias}.s"), depth=0
        )
        result = replace(scope, numbers=(f"{name}.a", f"{name}.b"), texts=(f"{name}.s",))
        return self.enclosed(
            f"WITH RECURSIVE {name} (a, b, s) AS (SELECT CAST({first.numbers[0]} AS INTEGER), 0, {first.texts[0]} "
            f"FROM {source} UNION {self.pick('', 'ALL ')}"
            f"SELECT CAST({self.number(step, 1)} AS INTEGER), {name}.b + 1, {self.text(step)} FROM {name} "
            f"{self.pick('', 'LEFT ')}JOIN {self.pick(*TABLES)} {alias} ON {name}.a = {alias}.{self.pick('a', 'b')} "
            f"WHERE {name}.b < 2 AND {self.condition(step, 1)}) SELECT {self.items(result)} FROM {name}{self.where(result)}"
        )

    def nearest(self, scope):
        """The right side is keyed by its time, so no two rows are equally near.

        DuckDB's ASOF JOIN crashes on some inputs, so there a subquery finds the nearest time.
        """
        source, left = self.derived(replace(scope, outer=()))
        alias, operator = self.name(), self.pick(">=", ">", "<=", "<")
        on = f"{self.pick(*left.numbers)} {operator} {alias}.a"
        on += self.pick("", f" AND {left.texts[0]} = {alias}.s", f" AND {left.numbers[1]} = {alias}.b")
        time = f"(SELECT {'MAX' if '>' in operator else 'MIN'}({alias}.a) FROM keyed {alias} WHERE {on})"
        source = f"(SELECT *<<, {time} AS nearest>> FROM {source}) {source.split()[-1]}"
        join = f"@<ASOF >@{self.pick('', 'LEFT ')}JOIN keyed {alias} ON @<{on}>@ <<{alias}.a = nearest>>"
        both = replace(scope, numbers=(*left.numbers, f"{alias}.a", f"{alias}.b"), texts=(*left.texts, f"{alias}.s"))
        return f"SELECT {self.items(both)} FROM {source} {join}{self.where(both)}"

    def series(self, scope):
        source, scope = self.source(scope)
        alias, end = self.name(), self.pick("3", f"CAST({self.pick(*scope.numbers)} AS INTEGER)")
        bounds = self.pick(end, f"1, {end}", f"{end}, 0, -2")
        both = replace(scope, numbers=(*scope.numbers, f"{alias}.n", f"{alias}.n"))
        call = f"{self.pick('range', 'generate_series')}({bounds}) {alias} (n)"
        return f"SELECT {self.items(both)} FROM {source}, {call}{self.where(both)}"
