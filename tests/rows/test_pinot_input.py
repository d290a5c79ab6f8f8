"""Queries under sql.dialect=pinot, as rewritten and in stages. The values follow Pinot's manual and its source."""

from datetime import datetime

import pytest
from harness import LARGE, answer_lines, comparable, plans, rewrites, same_rows, tufa

PINOT = ["--set", "sql.dialect=pinot"]
# The columns keep the values from being folded away. `started` and `millis` are the same time, a Wednesday.
ONE_ROW = """(SELECT started, millis, stops, city, id + 6 AS i, CAST(id + 6 AS BIGINT) AS l, km - 1000000 AS d,
  city || ',,b,Oslo' AS s, CASE WHEN id = 0 THEN city END AS missing,
  CASE WHEN id = 1 THEN '{"a": {"n": 2.7, "t": "x"}, "list": [1, 2], "ok": true}' END AS j FROM trips WHERE id = 1)"""
MILLIS = 1706745570000
MIDNIGHT = 1706659200000

VALUES = {
    # Arithmetic.
    "i / 2, -i / 2, i / 2 * 2, (i / 2 + 0) * 2, i / 2.0, i / 2 + 0.5": (3, -3, 7, 7, 3.5, 4),
    "i / 2 = 3, i / 2 > 3, i / 2 IN (3, 4), CAST(i / 2 AS DOUBLE), CAST(i / 2 AS STRING)": (
        False,
        True,
        False,
        3.5,
        "3",
    ),
    "CEIL(i / 2), roundDecimal(i / 3, 2), DIV(i, 2), divide(i, 0, -1), intDiv(-i, 2)": (4, 2.33, 3.5, -1, -4),
    "ADD(i, 1, 2), SUB(i, d), MULT(i, 2), MOD(-i, 4), negate(i), LOG(EXP(d))": (10, 5.5, 14, -3, -7, 1.5),
    "equals(i, 7), greater_than(i, 7), isNull(missing), isDistinctFrom(missing, city)": (True, False, True, True),
    "ROUND(millis, 60000), roundDecimal(-d), roundDecimal(-d, 0), roundDecimal(d + 1.175, 2)": (
        MILLIS - 30000,
        -1,
        -2,
        2.68,
    ),
    "TRUNCATE(d * 1.19, 2), TRUNCATE(-d), TRUNCATE(d - 1.5 + 0.29, 2), roundDecimal(i * 25, -1)": (1.78, -1, 0.29, 180),
    "bitAnd(i, 12), bitOr(i, 8), bitXor(l, 1), bitNot(i), bitMask(i), bitExtract(i, 2)": (4, 15, 6, -8, 128, 1),
    "bitShiftLeft(i, 29), bitShiftLeft(l, 29), bitShiftLeft(i, 33), bitShiftRight(-i, 1)": (
        -(2**29),
        7 * 2**29,
        14,
        -4,
    ),
    "bitShiftRightUnsigned(-i, 28), bitShiftRightUnsigned(-l, 60), bitShiftRightUnsigned(-i, 32)": (15, 15, -7),
    # Conversions.
    "CAST(d + 0.4 AS INT), CAST(-d AS LONG), CAST(started AS LONG), CAST(i AS BIG_DECIMAL)": (1, -1, MILLIS, 7),
    "CAST(millis AS TIMESTAMP), CAST(started AS STRING)": (datetime(2024, 1, 31, 23, 59, 30), "2024-01-31 23:59:30.0"),
    "CAST(d AS STRING), CAST(d * 1e7 AS STRING), CAST(-d / 15000 AS STRING)": ("1.5", "1.5E7", "-1.0E-4"),
    "CAST(toUtf8(city) AS STRING), fromUtf8(CAST('4f' || '73' AS BYTES)), toBase64(toUtf8(city))": (
        "4f736c6f",
        "Os",
        "T3Nsbw==",
    ),
    "fromUtf8(fromBase64('w6k=')), bytesToHex(hexToBytes('0A')), MD5(toUtf8(LEFT(city, 0)))": (
        "é",
        "0a",
        "d41d8cd98f00b204e9800998ecf8427e",
    ),
    # Text.
    "CONCAT(city, i, '-'), CONCAT(city, TRUE), CONCAT(city, missing)": ("Oslo-7", "Oslotrue", None),
    "SUBSTR(city, 1), SUBSTR(city, 1, 3), SUBSTR(city, 0, -1), SUBSTR(city, -2), SUBSTR(city, 3, 1)": (
        "slo",
        "sl",
        "Oslo",
        "lo",
        "",
    ),
    "SUBSTRING(city, 2), SUBSTRING(city FROM 2 FOR 2), leftSubStr(city, 2), RIGHT(city, -1)": ("slo", "sl", "Os", ""),
    "STRPOS(s, 'lo'), STRPOS(s, 'z'), STRPOS(s, 'lo', 2), STRPOS(s, 'lo', 3), STRRPOS(s, 'lo')": (2, -1, 10, -1, 10),
    "splitPart(s, ',', 1), SPLIT_PART(s, ',', 3), splitPart(s, ',', -1), SPLIT(s, ',')": (
        "b",
        "null",
        "Oslo",
        ("Oslo", "b", "Oslo"),
    ),
    "LPAD(city, 2, 'x'), RPAD(city, 7, 'xy'), REPEAT(city, '+', 2), REMOVE(s, 'Oslo')": (
        "Oslo",
        "Osloxyx",
        "Oslo+Oslo",
        ",,b,",
    ),
    "STRCMP(city, 'Oslo'), STRCMP(city, 'Ost'), STRCMP(city, 'O'), STRCMP(city, missing)": (0, -8, 3, None),
    "hammingDistance(city, 'Oxla'), hammingDistance(city, 'O'), codepoint(city)": (2, -1, 79),
    "regexpReplace(s, '(O)s', '$1\\$'), regexpExtract(s, 'z', 0, '?'), regexp_like(s, 'OSLO', 'i')": (
        "O$lo,,b,O$lo",
        "?",
        True,
    ),
    "city LIKE 'os%', city NOT LIKE '_SLO', city LIKE 'Osl\\_', city || '_' LIKE '%\\_'": (True, False, False, True),
    "encodeUrl(city || ' *~'), decodeUrl(city || '+%2B'), LTRIM(CHR(9) || city)": ("Oslo+*%7E", "Oslo +", "Oslo"),
    # Times.
    "started = millis, started > 1706745569999, started IN (1, 1706745570000), started < millis + 0.5": (True,) * 4,
    "started - 1000, started - started, millis + INTERVAL '30' SECOND": (MILLIS - 1000, 0, datetime(2024, 2, 1)),
    "started < ago('PT1H'), millis < NOW(), started < NOW() - 1000, NOW() - millis > 0": (True,) * 4,
    "YEAR(millis), dayOfWeek(started), HOUR(millis, 'Asia/Tokyo'), EXTRACT(DOY FROM millis)": (2024, 3, 8, 31),
    "DATETRUNC('day', millis), DATE_TRUNC('DAY', started), DATETRUNC('day', started) < started": (
        MIDNIGHT,
        MIDNIGHT,
        True,
    ),
    "DATETRUNC('day', started, 'MILLISECONDS', 'UTC', 'SECONDS'), toEpochDays(started)": (MIDNIGHT // 1000, 19753),
    "fromDateTime('2024-01-31', 'yyyy-MM-dd'), toDateTime(started, 'HH:mm')": (datetime(2024, 1, 31), "23:59"),
    "millis - fromDateTime('2024-01-31', 'yyyy-MM-dd'), timestampDiff(HOUR, 1706659200000, started)": (86370000, 23),
    "dateTimeConvert(started, 'TIMESTAMP', 'EPOCH|HOURS', 'HOURS|1'), dateAdd('DAY', 1, millis)": (
        474095,
        MILLIS + 86400000,
    ),
    "DATEBIN('1h', started, TIMESTAMP '2024-02-02 00:00:00'), toTimestamp(i - 7)": (
        datetime(2024, 2, 1),
        datetime(1970, 1, 1),
    ),
    # JSON.
    "jsonExtractScalar(j, '$.a.n', 'INT'), JSON_EXTRACT_SCALAR(j, '$.a.n', 'DOUBLE')": (2, 2.7),
    "jsonExtractScalar(j, '$.b', 'STRING', 'none'), jsonExtractScalar(j, '$.ok', 'BOOLEAN')": ("none", True),
    "jsonExtractScalar(j, '$.list', 'INT_ARRAY'), jsonExtractScalar(j, '$.list[*]', 'STRING_ARRAY')": (
        (1, 2),
        ("1", "2"),
    ),
    "jsonPathString(j, '$.a.t'), jsonPathLong(j, '$.a.t', -1), jsonPathDouble(city, '$', 0), isJson(j)": (
        "x",
        -1,
        0,
        True,
    ),
    # Arrays.
    "stops = 2, stops <> 2, stops > 2, stops IN (2, 9), stops NOT IN (1, 9)": (True, False, False, True, False),
    "ARRAY_TO_MV(stops) BETWEEN 2 AND 3, arrayLength(stops), arraySum(stops), arrayMax(stops)": (True, 3, 5, 2),
    "arrayIndexOfInt(stops, 2), arrayIndexOfInt(stops, 9), arrayElementAtInt(stops, 4)": (1, -1, 0),
    "arraySliceInt(stops, 1, 3), arrayDistinctInt(stops), arrayRemoveInt(stops, 2)": ((2, 2), (1, 2), (1, 2)),
    "arrayUnionInt(stops, ARRAY[0, 1]), arrayReverseInt(stops)": ((1, 2, 0), (2, 2, 1)),
    "arrayDistinctInt(arrayRemoveInt(stops, 1)), array_transform(stops, n -> STRPOS(s, 'lo', n))": ((2,), (2, 10, 10)),
}
QUERIES = {
    **{f"SELECT {items} FROM {ONE_ROW}": [row] for items, row in VALUES.items()},
    "SELECT a FROM keyed WHERE a / 2 = 1": [(2,)],
    "SET useMultistageEngine = false; SELECT a / 2 FROM keyed WHERE a = 3": [(1.5,)],
    "SELECT a / 2, a / 2 * 10, COUNT(*) FROM keyed GROUP BY a / 2 HAVING a / 2 > 0": [(1, 10, 2), (2, 20, 1)],
    "SELECT a / 2 * 2 FROM keyed WHERE a > 2 GROUP BY a / 2 * 2": [(3,), (5,)],
    "SELECT SUM(a / 2), AVG(a / 2), SUM(a) / COUNT(*) * 10 FROM keyed": [(5, 1.1, 20)],
    "SELECT id FROM trips WHERE stops = 2 AND stops = 4": [(6,)],
    "SELECT id FROM trips WHERE id = 1.0ORDER BY id": [(1,)],
    "SET skipPlannerRules = 'AggregateCaseToFilter'; SELECT COUNT(*) FROM keyed": [(5,)],
    "SELECT sumMV(stops), minMV(stops), maxMV(stops), avgMV(stops), minMaxRangeMV(stops) FROM trips WHERE id <> 4": [
        (16, 1, 5, 16 / 6, 4)
    ],
    "SELECT city, sumMV(stops) FILTER (WHERE id > 1) FROM trips WHERE id < 3 GROUP BY city": [("Oslo", 0)],
    "SELECT minMaxRange(a), distinctSum(b), distinctAvg(b), sumLong(a), maxString(s) FROM keyed": [
        (5, 10, 2.5, 11, "y")
    ],
    "SELECT MODE(a), MODE(b) FROM loose WHERE b <> 1": [(1, 0)],
    "SELECT firstWithTime(id, millis, 'INT'), lastWithTime(id, started, 'STRING') FROM trips": [(4, "6")],
    "SELECT arraySortInt(arrayAgg(b, 'INT')), arraySortInt(arrayAgg(b, 'LONG', true)) FROM keyed": [
        ((1, 1, 2, 3, 4), (1, 2, 3, 4))
    ],
}
REFUSED = {
    "SELECT COUNT(*) FROM trips GROUP BY stops": "GROUP BY an array",
    "SELECT ARRAY_TO_MV(stops) FROM trips": "this form of ARRAYTOMV",
    "SELECT segmentPartitionedDistinctCount(id) FROM trips": "SEGMENTPARTITIONEDDISTINCTCOUNT is not supported",
    "SELECT regexpReplace(city, 'a', city) FROM trips": "this form of REGEXP_REPLACE",
    "SELECT regexpReplace(city, 'a', '$') FROM trips": "this replacement",
    "SELECT jsonExtractScalar(city, '$[*]', 'INT') FROM trips": "a path with a wildcard",
    "SELECT jsonExtractScalar(city, '$', 'BYTES') FROM trips": "of the type BYTES",
    "SELECT bitNot(city) FROM trips": "BITNOT does not take these arguments",
    "SELECT SUB(id, 1, 2) FROM trips": "SUB takes two arguments",
    "SELECT firstWithTime(id, started) FROM trips": "FIRSTWITHTIME takes a value, a time and the name of a type",
    "SELECT arrayAgg(id, 'INT', shared) FROM trips": "expected TRUE or FALSE",
}


@pytest.mark.parametrize("sql", QUERIES)
def test_rows_are_those_of_pinot(database, sql):
    expected = [comparable(row) for row in QUERIES[sql]]
    [rewrite], [plan] = rewrites([sql], *PINOT), plans([sql], *PINOT, *LARGE)
    assert "error" not in rewrite, rewrite
    assert sorted(database.as_rewritten(rewrite)) == sorted(expected)
    assert same_rows(expected, database.in_stages(plan))


@pytest.mark.parametrize("sql", REFUSED)
def test_refusals_name_their_cause(sql):
    [answer] = plans([sql], *PINOT)
    assert REFUSED[sql] in answer["error"]["message"]


def test_a_cached_plan_serves_only_the_dialect_and_the_literals_that_mean_the_same():
    templates = {
        "SUBSTRING(city, {})": ["1", "2", "0", "-1"],
        "city LIKE '{}'": ["a%", "b%", "a\\%"],
        "regexpReplace(city, '(a)', '{}')": ["$1", "\\$", "$"],
        "started > {}": ["1706745570000", "1706745571000", "1", "9000000000000000000", "0.5"],
        "started IN (1, {})": ["1706745570000", "2"],
        "jsonExtractScalar(city, '$.a', '{}')": ["INT", "STRING", "LONG_ARRAY"],
        "id / {} = 1": ["2", "3", "0"],
    }
    queries = [
        f"SET sql.dialect = '{dialect}'; SELECT {template.format(value)} FROM trips"
        for template, values in templates.items()
        for value in values
        for dialect in ["pinot", "standard", "postgres"]
    ]
    words = ["plan", "--sql", "duckdb"]
    assert answer_lines([*words, "--set", "query.plan.cache.enabled=true"], queries) == answer_lines(words, queries)


def test_a_schema_without_a_name_takes_that_of_its_file(tmp_path):
    (tmp_path / "clicks_schema.json").write_text('{"dimensionFieldSpecs": [{"name": "page", "dataType": "STRING"}]}')
    done = tufa("explain", "--catalog", tmp_path / "clicks_schema.json", "-e", "SELECT page FROM clicks")
    assert "Scan clicks [page]" in done.stdout
