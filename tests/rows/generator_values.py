"""Random queries over the tables of edge values."""

from edge_values import cast_from_text
from generator_base import COMPARISONS, Query
from generator_expressions import HAS_TWINS, NARROWER, PEERS, Expressions, Value

TABLES = {
    "edges": {
        **{"integer": "id g tiny small whole big", "decimal": "price wide fine", "float": "single dbl"},
        **{"text": "txt code", "boolean": "flag", "date": "day", "timestamp": "moment", "time": "clock"},
        **{"interval": "span", "bytes": "bytes", "array": "items"},
    },
    "twins": {
        **{"integer": "id g big", "decimal": "price", "float": "dbl", "text": "txt", "boolean": "flag"},
        **{"date": "day", "interval": "span", "array": "items"},
    },
}


def blurred(value):
    return Value(value.sql, value.kind, value.kind in HAS_TWINS)


def sort_key(value):
    """DuckDB turns -0.0 into 0.0 in a column that it sorts by, so a float is sorted by another value."""
    return f"(- {value.sql})" if value.kind == "float" else value.sql


def listed(values):
    return ", ".join(value.sql for value in values)


def select_list(values):
    return ", ".join(f"{value.sql} AS c{ordinal}" for ordinal, value in enumerate(values))


def outputs(values, prefix=""):
    return [Value(f"{prefix}c{ordinal}", value.kind, value.blurred) for ordinal, value in enumerate(values)]


def positions(values):
    return [str(ordinal + 1) for ordinal in range(len(values))]


class Values(Expressions):
    """A source is its SQL, its columns, and the ids that tell its rows apart. A query is its SQL and its values."""

    tables = TABLES
    table_names = ("edges", "edges", "twins")
    # An array of integers that every table {} has.
    array = "{}.items"

    def statement(self):
        if self.chance(0.04):
            return Query(self.moments(), rough=True)
        if self.chance(0.02):
            return Query(self.whole_groups())
        if self.chance(0.08):
            return Query(self.sorted_by_hidden_keys(), ordered=True)
        sql, values = self.query()
        if self.chance(0.25):
            sql, values = self.above(sql, values)
        if self.chance(0.6):
            return Query(sql)
        sql += self.total_order(positions(values)) + (self.limit() if self.chance(0.4) else "")
        if self.chance(0.15):
            columns = outputs([blurred(value) for value in values])
            sql = f"SELECT {self.value(columns, 1).sql} FROM ({sql}) {self.name()}{self.where(columns)}"
        return Query(sql, ordered=True)

    def query(self):
        shapes = [self.plain] * 4 + [self.grouped] * 3 + [self.windowed, self.with_subquery] * 2
        return self.pick(*shapes, self.combined, self.constants)()

    def table(self):
        name, alias = self.pick(*self.table_names), self.name()
        columns = [
            Value(f"{alias}.{each}", kind) for kind, names in self.tables[name].items() for each in names.split()
        ]
        # With few columns in reach, the clauses of a query meet on the same ones.
        twin = self.pick(*(column for column in columns if column.kind in HAS_TWINS))
        return f"{name} {alias}", [twin, *self.random.sample(columns, self.pick(2, 4, 8))], [f"{alias}.id"]

    def link(self, left, right):
        """A comparison between two sources' columns, and the one on the left."""
        pairs = [(a, b) for a in left for b in right if PEERS.get(a.kind, a.kind) == PEERS.get(b.kind, b.kind)]
        a, b = self.pick(*pairs) if pairs else (self.pick(*left), None)
        operator = self.pick("=", "=", "=", "=", "<=", "IS NOT DISTINCT FROM")
        return f"({a.sql} {operator} {b.sql if b else self.peer(a, right)})", a

    def source(self):
        sql, columns, ids = self.table()
        if self.chance(0.22):
            right, more, more_ids = self.table()
            on, key = self.link(columns, more)
            if self.chance(0.4):
                on += f" AND {self.condition(self.pick([key], more, columns + more))}"
            join = self.pick("JOIN", "JOIN", "JOIN", "LEFT JOIN", "FULL JOIN")
            return f"{sql} {join} {right} ON {on}", [key, *columns, *more], ids + more_ids
        if self.chance(0.05):
            alias = self.name()
            array = self.array.format(ids[0].removesuffix(".id"))
            sql += f" CROSS JOIN UNNEST({array}) WITH ORDINALITY AS {alias} (item, place)"
            return sql, [*columns, Value(f"{alias}.item", "integer")], [*ids, f"{alias}.place"]
        return sql, columns, ids

    def where(self, columns, share=0.55):
        conjuncts = [self.condition(columns) for _ in range(self.pick(1, 1, 2))] if self.chance(share) else []
        return " WHERE " + " AND ".join(conjuncts) if conjuncts else ""

    def values(self, columns):
        return [self.value(columns, self.pick(1, 2, 2, 3)) for _ in range(self.pick(1, 2, 2))]

    def constants(self):
        values = self.values([])
        return f"SELECT {select_list(values)}{self.where([], 0.2)}", values

    def plain(self):
        source, columns, _ = self.source()
        values = self.values(columns)
        sql = f"{select_list(values)} FROM {source}{self.where(columns)}"
        if self.chance(0.15):
            return f"SELECT DISTINCT {sql}", [blurred(value) for value in values]
        return f"SELECT {sql}", values

    def above(self, sql, values):
        alias = self.name()
        if self.chance(0.2):
            sql += self.total_order(positions(values)) + self.limit()
            values = [blurred(value) for value in values]
        columns = outputs(values, f"{alias}.")
        values = self.pick(columns, self.values(columns))
        return f"SELECT {select_list(values)} FROM ({sql}) {alias}{self.where(columns, 0.85)}", values

    def sorted_by_hidden_keys(self):
        source, columns, ids = self.source()
        # DuckDB reads a bare constant in ORDER BY as a position, or refuses it.
        key = f"COALESCE({sort_key(self.value(columns, 1))}, NULL){self.direction()}"
        order = f" ORDER BY {key}, {', '.join(ids)}{self.pick('', self.limit())}"
        return f"SELECT {ids[0]}, {self.value(columns).sql} FROM {source}{self.where(columns)}{order}"

    def aggregate(self, columns, ids, in_window=False):
        """Its argument reads a column, so that it belongs to the query of these columns."""
        column = self.pick(*columns)
        value = self.pick(column, column, self.mixed(column, columns))
        if column.kind in HAS_TWINS and self.chance(0.3):
            value = Value(f"CAST({column.sql} AS VARCHAR)", "text")
        only = f" FILTER (WHERE {self.condition(columns)})" if self.chance(0.12) else ""
        over = "{over}" if in_window else ""
        choices = [
            Value(f"COUNT({self.pick('*', value.sql)}){only}{over}", "integer"),
            Value(f"COUNT(DISTINCT {value.sql}){only}{over}", "integer"),
            blurred(Value(f"{self.pick('MIN', 'MAX')}({value.sql}){only}{over}", value.kind)),
        ]
        total = f"SUM({self.pick('', '', 'DISTINCT ')}{value.sql}){only}{over}"
        if value.kind == "integer":
            choices += [Value(f"<<CAST(>>{total}<< AS BIGINT)>>", "integer")] * 2
        if value.kind == "decimal" and "wide" not in value.sql:
            choices += [Value(total, "decimal")] * 2
        if value.kind == "boolean":
            choices.append(Value(f"{self.pick('BOOL_AND', 'BOOL_OR')}({value.sql}){only}{over}", "boolean"))
        if not in_window:
            key = sort_key(self.pick(*columns))
            if self.chance(0.1):
                key = cast_from_text(self.pick("1", "2"), self.pick("INTEGER", "VARCHAR", "DOUBLE"))
            order = f"ORDER BY {key}{self.direction()}, {', '.join(ids)}{self.direction()}"
            # An array of instants has no cast to text.
            item = f"CAST({value.sql} AS VARCHAR)" if value.kind == "instant" else value.sql
            choices += [
                Value(f"ANY_VALUE({value.sql} {order}){only}", value.kind),
                self.pick(
                    Value(f"STRING_AGG(CAST({value.sql} AS VARCHAR), '|' {order}){only}", "text"),
                    Value(f"CAST(ARRAY_AGG({item} {order}){only} AS VARCHAR)", "text"),
                ),
            ]
        return self.pick(*choices)

    def mixed(self, column, columns):
        other = self.expression(NARROWER.get(column.kind, column.kind), columns, 1)
        form = self.pick("COALESCE({0}, {1})", "CASE WHEN {2} THEN {0} END", "CASE WHEN {2} THEN {0} ELSE {1} END")
        return Value(form.format(column.sql, other, self.condition(columns)), column.kind)

    def grouped(self):
        source, columns, ids = self.source()
        keys = list(dict.fromkeys(self.pick(*columns) for _ in range(self.pick(0, 1, 1, 1, 2))))
        if keys and self.chance(0.2):
            keys[0] = self.mixed(keys[0], columns)
        values = [blurred(key) for key in keys] + [self.aggregate(columns, ids) for _ in range(self.pick(1, 1, 2))]
        sql = f"SELECT {select_list(values)} FROM {source}{self.where(columns, 0.35)}"
        if keys:
            sql += " GROUP BY " + self.pick("{}", "{}", "{}", "{}", "ROLLUP ({})").format(listed(keys))
        return sql + (f" HAVING {self.condition(values)}" if self.chance(0.2) else ""), values

    def whole_groups(self):
        """Whichever value stands for a group, a filter on it must not change the group's count. So this finds none."""
        table, key = self.pick(*TABLES), self.pick(Value("dbl", "float"), Value("span", "interval"))
        groups = self.pick(
            f"SELECT {key.sql}, COUNT(*) AS n FROM {table} GROUP BY {key.sql}",
            f"SELECT {key.sql}, COUNT(*) OVER (PARTITION BY {key.sql}) AS n FROM {table}",
        )
        count = f"SELECT COUNT(*) FROM {table} t WHERE t.{key.sql} = g.{key.sql}"
        return f"SELECT n FROM ({groups}) g WHERE {self.tell(key)} AND n <> ({count})"

    def moments(self):
        source, columns, ids = self.source()
        alias = ids[0].removesuffix(".id")
        spread = [f"{alias}.id", f"{alias}.g", f"{alias}.price", f"{alias}.id + 1000000"]
        steady = ["1e18 / 7", "0.1e0", f"{alias}.id * 0 + 1700000000123.456e0", f"{alias}.g * 0 - 1e15 / 3"]
        x, y = self.pick(*spread, *steady), self.pick(*spread)
        call = self.pick(
            f"{self.pick('AVG', 'VAR_POP', 'VAR_SAMP', 'STDDEV_POP', 'STDDEV_SAMP')}({x})",
            f"{self.pick('CORR', 'COVAR_POP', 'COVAR_SAMP', 'REGR_SXY', 'REGR_SXX', 'REGR_AVGY')}({x}, {y})",
            f"AVG({alias}.big)",
        )
        if self.chance(0.5):
            return f"SELECT {call} FROM {source}{self.where(columns, 0.3)}"
        return f"SELECT {alias}.g, {call} FROM {source} GROUP BY {self.pick('', 'ROLLUP ')}({alias}.g)"

    def window(self, columns, ids, key):
        partition = f"PARTITION BY {sort_key(key)} " if self.chance(0.75) else ""
        order = f"ORDER BY {sort_key(self.pick(*columns))}{self.direction()}"
        total = f"{partition}{order}, {', '.join(ids)}"
        value, call = self.value(columns, 1), self.aggregate(columns, ids, in_window=True)
        frame = self.pick(partition, partition + order, f"{total} ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING")
        shift = f"{self.pick('LAG', 'LEAD')}({value.sql}, {self.pick(0, 1, 1, 2)}, {self.peer(value, columns)})"
        end = f"{self.pick('FIRST_VALUE', 'LAST_VALUE')}({value.sql}{self.pick('', ' IGNORE NULLS')})"
        return self.pick(
            Value(call.sql.replace("{over}", f" OVER ({frame})"), call.kind, call.blurred),
            Value(f"{self.pick('RANK', 'DENSE_RANK')}() OVER ({partition}{order})", "integer"),
            Value(f"{shift} OVER ({total})", value.kind),
            Value(f"{end} OVER ({total})", value.kind),
        )

    def windowed(self):
        source, columns, ids = self.source()
        key = self.pick(columns[0], *columns)
        values = [key, self.window(columns, ids, key)]
        qualify = f" QUALIFY {self.condition(values)}" if self.chance(0.25) else ""
        query = f"SELECT {select_list(values)} FROM {source}{self.where(columns, 0.25)}{qualify}", values
        return self.above(*query) if self.chance(0.3) else query

    def with_subquery(self):
        source, columns, ids = self.table()
        inner, own, own_ids = self.table()
        link, key = self.link(columns, own)
        conjuncts = self.pick([link], [link, self.condition([key, *own])], [self.condition([key, own[0]])])
        # DuckDB runs a subquery once for outer values that are equal. Reading the id makes it run once for each row.
        rest = f"FROM {inner} WHERE {' AND '.join(conjuncts)}<< AND {ids[0]} IS NOT NULL>>"
        # DuckDB has no IN for arrays that hold NULL, no < ANY for intervals, and a wrong one for nested NULLs.
        tested = self.pick(*(column for column in columns if column.kind != "array"))
        quantified = self.pick("IN", "NOT IN")
        if tested.kind not in ("interval", "map", "place") and self.chance(0.35):
            quantified = f"{self.pick(*COMPARISONS)} {self.pick('ANY', 'ALL')}"
        call, picked = self.aggregate(own, own_ids), self.value([key, *own], 1)
        subquery = self.pick(
            Value(f"({self.pick('', 'NOT ')}EXISTS (SELECT 1 {rest}))", "boolean"),
            Value(f"({tested.sql} {quantified} (SELECT {self.peer(tested, own)} {rest}))", "boolean"),
            Value(f"({tested.sql} {quantified} (SELECT {self.peer(tested, own)} FROM {inner}))", "boolean"),
            Value(f"(SELECT {call.sql} {rest})", call.kind, call.blurred),
            Value(f"(SELECT {picked.sql} {rest} ORDER BY {own_ids[0]} LIMIT 1)", picked.kind),
        )
        values = [Value(ids[0], "integer"), key]
        if subquery.kind == "boolean" and self.chance(0.6):
            also = f" AND {self.condition([key])}" if self.chance(0.4) else ""
            return f"SELECT {select_list(values)} FROM {source} WHERE {subquery.sql}{also}", values
        values[1] = subquery
        return f"SELECT {select_list(values)} FROM {source}{self.where(columns, 0.2)}", values

    def combined(self):
        left, columns, _ = self.table()
        right, more, _ = self.table()
        value = self.value(columns, 1)
        other = self.expression(NARROWER.get(value.kind, value.kind), more, 1)
        if self.chance(0.15):
            rows = ", ".join(f"({self.expression(value.kind, [], 1)})" for _ in range(3))
            return f"SELECT c0 FROM (VALUES {rows}) {self.name()} (c0)", [Value("c0", value.kind)]
        sides = [
            f"SELECT {value.sql} AS c0 FROM {left}{self.where(columns, 0.3)}",
            f"SELECT {other} AS c0 FROM {right}",
        ]
        self.random.shuffle(sides)
        operator = self.pick("UNION ALL", "UNION ALL", "UNION", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
        query = f" {operator} ".join(sides), [value if operator == "UNION ALL" else blurred(value)]
        return self.above(*query) if self.chance(0.4) else query
