"""Random queries in which an expression would fail on the rows that something else keeps from it."""

from generator_base import Generator, Query

COLUMNS = "r.id, r.kind_id, r.txt, r.day, r.n"
GOOD_KINDS = "SELECT id FROM kinds WHERE name = 'good'"

# Each is a number for a good reading {0}, and an error for some other one.
RISKS = [
    *["CAST({0}.txt AS INTEGER)"] * 4,
    *("CAST({0}.txt AS DOUBLE)", "CAST({0}.txt AS DECIMAL(4,1))", "DAY(CAST({0}.day AS DATE))"),
    *(
        "LN({0}.n)",
        "SQRT({0}.n)",
        "LOG10({0}.n)",
        "LOG2({0}.n)",
        "ACOS({0}.n / 10.0)",
        "ASCII(CHR(CAST({0}.n AS INTEGER)))",
    ),
    *("CAST({0}.n AS TINYINT)", "CAST({0}.n AS DECIMAL(4,1))", "CAST({0}.n * 1e0 AS INTEGER)", "SIN({0}.n * 1e300)"),
    *("LENGTH(LPAD('', 3, {0}.txt))", "LENGTH(REGEXP_REPLACE('157', {0}.txt, ''))", "LENGTH(SUBSTRING('abc', {0}.n))"),
    "COALESCE(CAST({0}.txt AS BIGINT), 0)",
    "(SELECT other.id FROM readings other WHERE other.txt = {0}.txt)",
]
# Each holds only for good readings r.
TESTS = [
    "r.kind = 'good'",
    "r.id <= 4",
    "r.txt BETWEEN '0' AND '9'",
    "LOWER(r.kind) LIKE 'g%'",
    f"r.kind_id IN ({GOOD_KINDS})",
    "r.kind_id NOT IN (SELECT id FROM kinds WHERE name <> 'good' UNION ALL SELECT 9)",
    "EXISTS (SELECT 1 FROM kinds k WHERE k.id = r.kind_id AND k.name = 'good')",
    "NOT EXISTS (SELECT 1 FROM readings bad WHERE bad.id = r.id AND bad.id > 4)",
    "(SELECT k.name FROM kinds k WHERE k.id = r.kind_id) = 'good'",
    "r.id <= (SELECT MAX(id) FROM kinds)",
]
# What follows FROM, so that only good readings r are left.
JOINS = [
    "readings r JOIN kinds k ON k.id = r.kind_id AND k.name = 'good'",
    f"({GOOD_KINDS}) k JOIN readings r ON k.id = r.kind_id",
    f"({GOOD_KINDS}) k LEFT JOIN readings r ON k.id = r.kind_id",
    "readings r JOIN kinds k ON k.id = r.id",
    "readings r JOIN kinds k ON k.id >= r.id",
    "readings r JOIN keyed y ON y.a = r.kind_id JOIN kinds k ON k.id = y.a AND y.b = 1",
    f"readings r SEMI JOIN ({GOOD_KINDS}) k ON k.id = r.kind_id",
    "readings r ANTI JOIN (SELECT id FROM readings WHERE id > 4) bad ON bad.id = r.id",
    "readings r CROSS JOIN UNNEST(r.marks) AS u (mark)",
    "readings r CROSS JOIN vacant v",
    "readings r CROSS JOIN LATERAL (SELECT 1 AS one FROM kinds k WHERE k.id = r.id) l",
]
# Queries that return only good readings.
BLOCKS = [
    f"SELECT {COLUMNS} FROM readings r GROUP BY {COLUMNS} HAVING MAX(r.kind) = 'good'",
    "SELECT MIN(id) AS id, MIN(kind_id) AS kind_id, txt, day, n FROM readings GROUP BY txt, day, n HAVING MAX(id) < 5",
    f"SELECT {COLUMNS} FROM readings r QUALIFY MAX(r.id) OVER (PARTITION BY r.txt, r.day, r.n) < 5",
    f"SELECT {COLUMNS} FROM readings r QUALIFY ROW_NUMBER() OVER (ORDER BY r.id) < 4",
    f"SELECT {COLUMNS} FROM readings r ORDER BY r.id LIMIT 4",
    f"SELECT {COLUMNS} FROM readings r EXCEPT SELECT {COLUMNS} FROM readings r WHERE r.id > 4",
    f"SELECT {COLUMNS} FROM readings r INTERSECT SELECT {COLUMNS} FROM readings r WHERE r.id < 5",
    f"SELECT {COLUMNS} FROM readings r LEFT JOIN (SELECT id FROM readings WHERE id > 4) bad ON bad.id = r.id WHERE bad.id IS NULL",
]


class Guards(Generator):
    def statement(self):
        shapes = [self.above_source] * 6 + [self.under_case] * 2 + [self.in_subquery] * 2
        sql, width = self.pick(*shapes, self.in_shared_table)()
        if self.chance(0.7):
            return Query(sql)
        order = self.total_order([str(ordinal + 1) for ordinal in range(width)])
        return Query(sql + order + self.pick("", self.limit()), ordered=True)

    def risk(self, alias="r", subquery=True):
        return self.pick(*(risk for risk in RISKS if subquery or "SELECT" not in risk)).format(alias)

    def risky_test(self, alias="r", subquery=True):
        form = self.pick(
            *("{} > 1", "{} > 1", "{} = 5", "{} IS NOT NULL", "{} IN (1, 2, 7)", "{} BETWEEN 1 AND 6"),
            f"({{}} < 2 OR {alias}.id = 3)",
        )
        return form.format(self.risk(alias, subquery))

    def good_query(self):
        sql = self.pick(
            f"SELECT {COLUMNS} FROM readings r WHERE {self.pick(*TESTS)}",
            f"SELECT {self.pick('', '', 'DISTINCT ')}{COLUMNS} FROM {self.pick(*JOINS)}",
            self.pick(*BLOCKS),
        )
        if self.chance(0.1):
            return f"({sql}) {self.pick('UNION', 'UNION ALL')} (SELECT {COLUMNS} FROM readings r WHERE r.id = 2)"
        return sql

    def good_source(self):
        return self.pick(*JOINS) if self.chance(0.35) else f"({self.good_query()}) r"

    def above_source(self):
        """A query, and how many columns it has."""
        source, risk, test = self.good_source(), self.risk(), self.risky_test()
        flat, join = self.risk(subquery=False), self.pick("JOIN", "JOIN", "LEFT JOIN")
        return self.pick(
            (f"SELECT r.id FROM {source} WHERE {test}", 1),
            (f"SELECT r.id FROM {source} WHERE {test} AND r.id <> 2", 1),
            (f"SELECT r.id, {risk} FROM {source}", 2),
            (f"SELECT id FROM (SELECT r.id, {risk} AS x FROM {source}) t WHERE x > 1", 1),
            (f"SELECT {flat}, COUNT(*) FROM {source} GROUP BY 1", 2),
            (f"SELECT r.kind_id, {self.pick('MAX(', 'COUNT(', 'COUNT(DISTINCT ')}{risk}) FROM {source} GROUP BY 1", 2),
            (f"SELECT MIN({flat}), SUM(r.n) FROM {source}", 2),
            (f"SELECT r.kind_id, SUM(r.n) FROM {source} GROUP BY r.kind_id", 2),
            (
                f"SELECT r.txt, r.n FROM {source} GROUP BY r.id, r.txt, r.day, r.n HAVING {self.risky_test('r', False)}",
                2,
            ),
            (f"SELECT r.id, RANK() OVER (PARTITION BY r.kind_id ORDER BY {flat}) FROM {source}", 2),
            (f"SELECT id FROM (SELECT r.id FROM {source} ORDER BY {flat}, r.id LIMIT 2) t", 1),
            (f"SELECT t.id, y.s FROM (SELECT r.id, {risk} AS x FROM {source}) t {join} keyed y ON y.a = t.x", 2),
            (f"SELECT r.id, o.id FROM {source} {join} readings o ON {self.same_reading()} WHERE {test}", 2),
            (f"SELECT r.id FROM {source} WHERE {risk} {self.pick('IN', 'NOT IN')} (SELECT a FROM keyed)", 1),
            (f"SELECT y.a FROM keyed y WHERE y.a {self.pick('IN', 'NOT IN')} (SELECT {flat} FROM {source})", 1),
            (f"SELECT r.id FROM {source} WHERE EXISTS (SELECT 1 FROM spread p WHERE p.a <= {flat})", 1),
            (f"SELECT r.id, (SELECT COUNT(*) FROM spread p WHERE p.a = {flat}) FROM {source}", 2),
            (f"SELECT r.id FROM readings r WHERE {self.pick(*TESTS)} AND {test}", 1),
        )

    @staticmethod
    def same_reading():
        """From this a planner may infer that what holds for r holds for o."""
        return "o.txt = r.txt AND o.day = r.day AND o.n = r.n"

    def under_case(self):
        guard = self.pick(*TESTS[:4], *TESTS)
        risk, test = self.risk(subquery=False), self.risky_test(subquery=False)
        value = self.pick(
            f"CASE WHEN {guard} THEN {risk} END",
            f"CASE WHEN ({guard}) IS NOT TRUE THEN 0 ELSE {risk} END",
            f"CASE WHEN ({guard}) IS NOT TRUE THEN 0 WHEN {test} THEN 2 ELSE 1 END",
            f"CASE WHEN {guard} THEN CASE WHEN {test} THEN r.id END END",
            f"CASE WHEN {guard} THEN {risk} + {risk} END",
            f"COALESCE(CASE WHEN ({guard}) IS NOT TRUE THEN 0 END, {risk})",
            f"CAST(CASE WHEN {guard} THEN {test} ELSE FALSE END AS INTEGER)",
        )
        return self.pick(
            (f"SELECT r.id, {value} FROM readings r", 2),
            (f"SELECT r.id FROM readings r WHERE {value} {self.pick('> 1', '= 2', 'IS NULL', 'IN (0, 5)')}", 1),
            (f"SELECT r.id FROM readings r WHERE CASE WHEN {guard} THEN {test} {self.pick('', 'ELSE FALSE ')}END", 1),
            (f"SELECT {self.pick('MAX(', 'COUNT(', 'COUNT(DISTINCT ')}{value}) FROM readings r", 1),
            (f"SELECT r.kind, MIN({value}), COUNT(*) FROM readings r GROUP BY r.kind", 3),
            (f"SELECT t.id, y.s FROM (SELECT r.id, {value} AS x FROM readings r) t JOIN keyed y ON y.a = t.x", 2),
        )

    def in_subquery(self):
        """The outer rows lead only to good readings."""
        outer = self.pick(f"({GOOD_KINDS})", "(SELECT id FROM kinds ORDER BY id LIMIT 2)")
        rows = f"readings r WHERE {self.pick('r.kind_id = o.id', 'r.id = o.id', 'r.id <= o.id')}"
        risk, test = self.risk(subquery=False), self.risky_test(subquery=False)
        return self.pick(
            (f"SELECT o.id, (SELECT {self.pick('MAX', 'COUNT')}({risk}) FROM {rows}) FROM {outer} o", 2),
            (f"SELECT o.id, (SELECT {risk} FROM {rows} ORDER BY r.id LIMIT 1) FROM {outer} o", 2),
            (f"SELECT o.id, (SELECT {risk} FROM readings r WHERE r.id = o.id) FROM {outer} o", 2),
            (f"SELECT o.id, (SELECT SUM(r.n) FROM {rows}) FROM {outer} o", 2),
            (f"SELECT o.id FROM {outer} o WHERE {self.pick('', 'NOT ')}EXISTS (SELECT 1 FROM {rows} AND {test})", 1),
            (
                f"SELECT o.id FROM {outer} o WHERE o.id {self.pick('IN', 'NOT IN', '< ALL')} (SELECT {risk} FROM {rows})",
                1,
            ),
            (
                f"SELECT o.id, l.x FROM {outer} o, LATERAL (SELECT {self.pick('', 'DISTINCT ')}{risk} AS x FROM {rows}) l",
                2,
            ),
        )

    def in_shared_table(self):
        """What one reader of a table may compute, the other's rows do not allow."""
        guarded = f"SELECT MAX({self.risk(subquery=False)}) AS x FROM shared r WHERE {self.pick(*TESTS)}"
        filtered = (
            f"SELECT COUNT(*) AS x FROM (SELECT * FROM shared r WHERE {self.pick(*TESTS)}) r WHERE {self.risky_test()}"
        )
        shared = f"SELECT {self.pick('', 'DISTINCT ')}id, kind_id, kind, txt, day, n FROM readings"
        other = self.pick("SELECT COUNT(*) AS x FROM shared", "SELECT MAX(n) AS x FROM shared WHERE id > 2", filtered)
        return f"WITH shared AS ({shared}) SELECT p.x, q.x FROM ({self.pick(guarded, filtered)}) p, ({other}) q", 2
