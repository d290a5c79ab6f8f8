"""Folding, staged aggregates, and the functions that DuckDB lacks or that stand for other expressions."""

import datetime
import itertools
import json
import random
import re

import pytest
from edge_values import EDGES, cast_from_text, text_literal
from harness import LARGE, ROOT, Database, answer_lines, answers, exact, plans, rewrites, same_rows, tufa


def typed(type_name, *more):
    return [cast_from_text(text, type_name) for text in [*EDGES[type_name], *more]] + [f"CAST(NULL AS {type_name})"]


def texts(*values):
    return [text_literal(value) for value in values]


# Weeks that belong to the year before or after, and the last moment of a unit on either side of 1970.
DATES = typed("DATE", "2021-01-03", "2024-12-30", "2020-12-31", "1900-03-01")
MOMENTS = DATES + typed("TIMESTAMP", "1969-12-31 22:59:59.999", "1960-06-30 12:34:56.789", "2023-12-31 23:59:59")
TIMES = typed("TIME")
NUMBERS = [*typed("INTEGER"), *typed("DECIMAL(6,2)", "0.05", "-9.95"), *typed("REAL"), *typed("DOUBLE", "0.5", "-0.4")]
BITS = [*typed("TINYINT"), *typed("INTEGER"), *typed("BIGINT")]
COUNTS = ["(-1)", "0", "1", "2", "7", "30", "62"]
TEXTS = texts("", "a", "ab", " a ", "abcab", "  ", "é", "\ta") + ["CAST(NULL AS VARCHAR)"]
CLOCK_UNITS = texts("hour", "minute", "second", "millisecond", "microsecond")
UNITS = texts("year", "quarter", "month", "week", "day", "decade") + CLOCK_UNITS
FORMATS = texts("%Y-%m-%d", "%d/%m/%Y %H:%M:%S", "%Y%m%d", "%Y", "%b %Y")
WRITTEN_DATES = texts("2024-02-29", "2023-02-29", "29/02/2024 23:59:01", "20240229", "2024-2-9", "0000", "2024")
PARTS = ["YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "DAYOFYEAR", "DAYOFWEEK", "ISODOW", "ISOYEAR"]
CLOCK_PARTS = ["HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND", "EPOCH", "EPOCH_MS"]
INTERVAL_UNITS = ["YEARS", "MONTHS", "WEEKS", "DAYS", "HOURS", "MINUTES", "SECONDS", "MILLISECONDS", "MICROSECONDS"]


def calls(names, *choices):
    return [(f"{name}({', '.join(['{}'] * len(choices))})", choices) for name in names]


FOLDED = [
    *calls(["ROUND", "TRUNC", "FLOOR", "CEIL", "SIGN", "SQRT"], NUMBERS),
    *calls(["ROUND", "TRUNC"], NUMBERS, COUNTS[:4]),
    *calls(["GREATEST", "LEAST", "NULLIF"], NUMBERS, NUMBERS),
    *calls(["GREATEST", "LEAST", "NULLIF"], MOMENTS, MOMENTS),
    *calls(["GREATEST", "LEAST", "NULLIF", "CONCAT", "STRPOS", "STARTS_WITH", "ENDS_WITH"], TEXTS, TEXTS),
    *calls(["TRIM", "LTRIM", "RTRIM"], TEXTS, TEXTS),
    *calls(["LENGTH", "TRIM", "LTRIM", "RTRIM"], TEXTS),
    *calls(["LEFT", "RIGHT", "SUBSTRING"], TEXTS, COUNTS),
    *calls(["SUBSTRING"], TEXTS, COUNTS, COUNTS),
    *calls(["REPLACE"], TEXTS, TEXTS, TEXTS),
    *((form, [BITS, BITS]) for form in ["({} & {})", "({} | {})", "XOR({}, {})"]),
    *((form, [BITS, COUNTS]) for form in ["({} << {}::TINYINT)", "({} >> {}::TINYINT)"]),
    ("(~ {})", [BITS]),
    ("({} ^ {})", [NUMBERS, COUNTS]),
    *calls([*PARTS, "LAST_DAY"], MOMENTS),
    *calls(CLOCK_PARTS, MOMENTS + TIMES),
    *calls(["DATE_PART", "DATE_TRUNC"], UNITS, MOMENTS),
    *calls(["DATE_DIFF"], UNITS, MOMENTS, MOMENTS),
    *calls(["DATE_DIFF"], CLOCK_UNITS, TIMES, TIMES),
    *calls(["MAKE_DATE"], ["0", "1", "1900", "2024"], ["0", "2", "12", "13"], ["1", "29", "31"]),
    *calls(["MAKE_TIMESTAMP"], ["2024"], ["2"], ["29"], ["0", "23", "24"], ["59", "60"], ["0", "1.5", "60"]),
    *calls(["MAKE_TIMESTAMP", "EPOCH_MS"], typed("BIGINT")),
    *calls([f"TO_{unit}" for unit in INTERVAL_UNITS], typed("SMALLINT")),
    *calls(["STRFTIME"], MOMENTS, FORMATS),
    *calls(["STRPTIME", "TRY_STRPTIME"], WRITTEN_DATES, FORMATS),
]
CALLS_PER_FORM = 150


def is_literal(sql):
    """Whether the query selects a literal, which may have a type and a sign."""
    item = re.fullmatch(r"SELECT (.*) AS v", sql)[1]
    return re.fullmatch(r"(CAST\()?\(?([A-Z]* ?'.*'|-?[\d.e+-]+|TRUE|FALSE)\)?( AS \w+(\(\d+,\d+\))?\))?", item)


@pytest.fixture(scope="module")
def exact_database():
    return Database(convert=lambda row: (exact(row), repr([value for value in row if value == 0])), single_node=True)


@pytest.mark.parametrize(("form", "choices"), FOLDED, ids=[form for form, _ in FOLDED])
def test_a_folded_value_is_the_one_that_duckdb_computes(exact_database, form, choices):
    every = list(itertools.product(*choices))
    chosen = random.Random(0).sample(every, min(len(every), CALLS_PER_FORM))
    queries = [f"SELECT {form.format(*arguments)} AS v" for arguments in chosen]
    pairs = zip(queries, rewrites(queries), strict=True)
    folded = [(sql, answer) for sql, answer in pairs if is_literal(answer["sql"])]
    assert folded
    for sql, answer in folded:
        assert exact_database.as_rewritten(answer) == exact_database.as_written(sql), sql


def test_a_cached_plan_folds_its_own_literals():
    conditions = [
        *(f"day >= DATE_TRUNC('{unit}', DATE '2024-0{month}-15')" for unit in ["month", "decade"] for month in [2, 3]),
        *(f"day = MAKE_DATE(2023, 2, {day})" for day in [27, 28, 29, 1]),
        *(f"txt = LEFT('{text}', 1)" for text in ["ab", "cd", "éa", "ef"]),
        *(f"day = TO_DATE('{text}', 'YYYY-MM-DD')" for text in ["2024-02-29", "2024-2-9", "2024-01-31"]),
        *(f"TO_CHAR(day, '{pattern}') = '02'" for pattern in ["MM", "DD", "Q"]),
        *(f"whole = 1 << {count}" for count in [3, 4, 31, 5]),
    ]
    queries = [f"SELECT id FROM edges WHERE {condition}" for condition in conditions]
    words = ["plan", "--sql", "duckdb"]
    assert answer_lines([*words, "--set", "query.plan.cache.enabled=true"], queries) == answer_lines(words, queries)


def estimated_rows(condition):
    catalog = ["--catalog", ROOT / "examples" / "shop.sql", "--catalog", ROOT / "examples" / "shop.json"]
    [plan] = answers(["plan", "--estimates"], [f"SELECT order_id FROM orders WHERE {condition}"], catalog)
    return plan["stages"][0]["estimatedRows"]


@pytest.mark.parametrize(
    "start",
    [
        "DATE_TRUNC('month', DATE '2025-12-15')",
        "MAKE_DATE(2025, 12, 1)",
        "LAST_DAY(DATE '2025-11-05') + 1",
        "TO_DATE('01/12/2025', 'DD/MM/YYYY')",
        "GREATEST(DATE '2025-12-01', DATE '2020-01-01')",
        "EPOCH_MS(1764547200000)",
    ],
)
def test_a_folded_bound_is_estimated_as_a_literal_is(start):
    assert estimated_rows(f"placed >= {start}") == estimated_rows("placed >= DATE '2025-12-01'")
    assert estimated_rows(f"placed >= {start}") < estimated_rows("placed >= ?") / 10


AGGREGATES = [
    "COUNT_IF(flag), PRODUCT(tiny), PRODUCT(price), PRODUCT(DISTINCT g), COUNT_IF(DISTINCT flag)",
    "ARG_MIN(txt, id), ARG_MAX(items, id), MIN_BY(id, moment), MAX_BY(span, small), ARG_MAX(price, txt || id)",
    "ARG_MIN(id, small, 2), ARG_MAX(txt, id, 3), ARG_MAX(id, g ORDER BY id DESC), ARG_MIN(DISTINCT tiny, tiny)",
    "FIRST(txt ORDER BY id), LAST(small ORDER BY id), FIRST(tiny ORDER BY tiny DESC), ANY_VALUE(small ORDER BY -id)",
    "FIRST(items) FILTER (WHERE id = 4), LAST(txt) FILTER (WHERE id = 7), FIRST(DISTINCT day) FILTER (WHERE id = 2)",
    "MEDIAN(tiny), MEDIAN(price), MEDIAN(txt), MEDIAN(moment), MEDIAN(clock), MEDIAN(DISTINCT whole)",
    "QUANTILE_CONT(price, 0.3), QUANTILE_DISC(txt, 0.3), QUANTILE_CONT(id, [0.1, 0.9]), QUANTILE_DISC(day, [0, 1])",
    "MODE(txt ORDER BY id), MODE() WITHIN GROUP (ORDER BY tiny DESC), MODE(flag ORDER BY id) FILTER (WHERE id > 2)",
    "SKEWNESS(tiny), KURTOSIS(tiny), SKEWNESS(g), KURTOSIS(g), SKEWNESS(DISTINCT tiny), KURTOSIS(DISTINCT small)",
    "REGR_SLOPE(tiny, id), REGR_INTERCEPT(tiny, id), REGR_R2(tiny, id), REGR_R2(g, id), REGR_R2(id, g)",
    "REGR_SLOPE(id, g), REGR_INTERCEPT(id, g), REGR_SLOPE(small, price) FILTER (WHERE flag)",
    "AVG(span), AVG(clock), AVG(moment), AVG(day), AVG(-span), AVG(span) FILTER (WHERE flag)",
    "AVG(DISTINCT span * id), AVG(DISTINCT clock), AVG(DISTINCT day), AVG(moment - TIMESTAMP '2024-01-01')",
    "AVG(moment) FILTER (WHERE id IN (1, 6)), AVG(day - 30000) FILTER (WHERE id IN (1, 2, 3, 4, 8, 9, 10))",
    "LIST(txt ORDER BY id), GROUP_CONCAT(code ORDER BY id), LISTAGG(id, '-' ORDER BY id DESC)",
]
GROUPINGS = ["", "WHERE id < 0", "GROUP BY g", "GROUP BY id", "GROUP BY ROLLUP (g, flag)"]
SCALARS = [
    "IF(flag, id, price), IF(id > 8, CAST(txt = 'true' AS INTEGER), NULL), IF(id = 8, CAST(txt AS INTEGER), 0)",
    "DATE(moment), DATE('2024-02-29'), DATE_ADD(moment, span), DATE_ADD(day, 1), AGE(moment, day)",
    "id & 6 | 8, ~id, 1 << g + 1, id >> 1 & 1, XOR(id, tiny), 2 ^ g ^ 2, -id ^ 2, 2 * id ^ 2, id | 1 = 3",
    "txt ~ 'a.*', txt !~ '.', txt SIMILAR TO '[aA]|tr.e', txt NOT SIMILAR TO 'a%', code ~ txt[:1]",
    "INTERVAL '-01:30:00', INTERVAL '36:00:00', INTERVAL '1 day -00:00:01.5', moment + INTERVAL '-100:00'",
    "LOG(id), LOG(2, id), DATE_PART('dow', day), DATEDIFF('week', day, moment), DATE_SUB('month', day, moment)",
    "DATE_PART(unit, moment), DATE_PART(unit, span), DATE_TRUNC(unit, moment), DATE_TRUNC(unit, day)",
    "TIME_BUCKET(INTERVAL '90' MINUTE, moment), TIME_BUCKET(INTERVAL '2' MONTH, twins_day, DATE '2024-02-01')",
]
WITH_UNITS = "(SELECT *, ['year', 'Month', 'hours'][g] AS unit, DATE '2024-01-31' + id * 9 AS twins_day FROM edges)"
WINDOWS = [
    "FIRST(txt) OVER w, LAST(txt) OVER w, LAST(small IGNORE NULLS) OVER w, FIRST(txt ORDER BY id DESC) OVER w",
    "MEDIAN(tiny) OVER w, QUANTILE_DISC(id, 0.4) OVER w, ARG_MAX(txt, small) OVER w, COUNT_IF(flag) OVER w",
    "AVG(span) OVER w, PRODUCT(g) OVER w, REGR_R2(tiny, id) OVER w, LIST(g) OVER w",
]
QUERIES = [
    *(f"SELECT {items} FROM edges {grouping}" for items in AGGREGATES for grouping in GROUPINGS),
    *(f"SELECT id, {items} FROM {WITH_UNITS}" for items in SCALARS),
    *(f"SELECT id, {items} FROM edges WINDOW w AS (ORDER BY id ROWS 2 PRECEDING)" for items in WINDOWS),
    # What an aggregate gives for no rows must survive decorrelation, and a join must not lose the duplicates it counts.
    "SELECT (SELECT COUNT_IF(b > 1) FROM loose l WHERE l.a = k.a), (SELECT LIST(b ORDER BY b) FROM loose l WHERE l.a = k.a)"
    " FROM keyed k",
    "SELECT k.s, PRODUCT(k.b), MEDIAN(k.a), MODE(k.a) FROM keyed k JOIN loose l ON l.b = k.b AND k.a > 0 GROUP BY k.s",
    "SELECT k.a, PRODUCT(l.b + 1), COUNT_IF(l.b = 1) FROM keyed k JOIN loose l ON l.a = k.a GROUP BY k.a",
]


def check(database, sql, expected):
    for flags in [[], LARGE]:
        [rewrite], [plan] = rewrites([sql], *flags), plans([sql], *flags)
        assert "error" not in rewrite, rewrite
        assert same_rows(expected, database.as_rewritten(rewrite)), rewrite["sql"]
        assert same_rows(expected, database.in_stages(plan))


@pytest.mark.parametrize("sql", QUERIES)
def test_rows_are_those_of_duckdb(database, sql):
    check(database, sql, database.as_written(sql))


MOMENT = "TIMESTAMP '2024-03-05 14:07:09.123456'"
# The values are PostgreSQL's, and for LOCATE MySQL's.
BEYOND_DUCKDB = [
    (f"TO_CHAR({MOMENT}, 'YYYY-MM-DD HH24:MI:SS.US')", "2024-03-05 14:07:09.123456"),
    (f"TO_CHAR({MOMENT}, 'Month|FMMonth|MON|dy|DAY|')", "March    |March|MAR|tue|TUESDAY  |"),
    (f"TO_CHAR({MOMENT}, 'FMDD/FMMM/YY HH12 am, MS')", "5/3/24 02 pm, 123"),
    (f"""TO_CHAR({MOMENT}, 'IYYY"-W"IW-ID "Q"Q DDD 100%')""", "2024-W10-2 Q1 065 100%"),
    ("TO_CHAR(CAST(NULL AS DATE), 'YYYY Q')", None),
    ("TO_DATE('5 Mar 2024', 'DD Mon YYYY')", datetime.datetime(2024, 3, 5)),
    ("TO_DATE('202403', 'YYYYMM')", datetime.datetime(2024, 3, 1)),
    ("OVERLAY('héllo' PLACING 'EY' FROM 2)", "hEYlo"),
    ("OVERLAY('hello' PLACING '-' FROM 2 FOR 0)", "h-ello"),
    ("OVERLAY('hello' PLACING '-' FROM 9 FOR 2)", "hello-"),
    ("OVERLAY('hello' PLACING '-' FROM 4 FOR -2)", "hel-ello"),
    ("OVERLAY('hello' PLACING NULL FROM 4)", None),
    ("LOCATE('l', 'héllo')", 3),
    ("'Hello' ~* 'ELL' AND 'Hello' !~* '^ell'", True),
]


@pytest.mark.parametrize(("item", "expected"), BEYOND_DUCKDB)
def test_forms_that_duckdb_lacks(database, item, expected):
    check(database, f"SELECT {item}", [(expected,)])


REFUSED = [
    ("TO_CHAR(price, '999')", "TO_CHAR of a number"),
    ("TO_CHAR(day, 'DDth')", "the date pattern at 'th'"),
    ("TO_DATE(txt, 'MM-DD')", "lacks YYYY"),
    ("STRFTIME(day, '%Q')", "unknown code"),
    ("DATE_DIFF('day', clock, clock)", "TIME has no DAY"),
    ("DATE_PART(LOWER('EPOCH'), day)", "computed from constants"),
    ("DATE_ADD('day', 1, day)", "a date and an interval"),
    ("QUANTILE_CONT(id, 1.5)", "a fraction from 0 to 1"),
    ("QUANTILE_DISC(id, [0.5, g])", "literal fractions"),
    ("MEDIAN(id ORDER BY id DESC)", "takes no ORDER BY"),
    ("FIRST(id) FILTER (WHERE flag) OVER ()", "as a window function"),
]


@pytest.mark.parametrize(("item", "message"), REFUSED)
def test_refusals_name_their_cause(item, message):
    [answer] = plans([f"SELECT {item} FROM edges"])
    assert message in answer["error"]["message"]


@pytest.mark.parametrize("dialect", ["spark", "trino", "postgres", "druid", "pinot"])
def test_every_function_is_spelled_or_refused_by_each_engine(dialect):
    names = {function["name"] for function in json.loads(tufa("functions", "--format", "json").stdout)}
    lists = ["", "id", "txt", "day", "items", "id, g", "txt, txt", "txt, 1", "items, items", "day, '%Y'", "'day', day"]
    queries = [f"SELECT {name}({arguments}) FROM edges" for name in sorted(names) for arguments in lists]
    planned = [sql for sql, answer in zip(queries, rewrites(queries), strict=True) if "sql" in answer]
    for sql, answer in zip(
        planned, answers(["rewrite", "--dialect", dialect, "--format", "json"], planned), strict=True
    ):
        assert "sql" in answer or answer["error"]["code"] == "UNSUPPORTED", sql
