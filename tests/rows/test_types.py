"""Structs, enums, UUIDs, JSON, collations, huge integers, instants and opaque values, against DuckDB."""

import json
from decimal import Decimal

import pytest
from harness import TYPES_CATALOG, TypesDatabase, answer_lines, answers, comparable, same_rows, tufa

ZONES = ["UTC", "America/New_York", "Asia/Kolkata"]

STRUCTS = [
    "SELECT id, home, home.city, home['zip code'], struct_extract(home, 'CITY'), home IS NULL FROM people",
    "SELECT home, count(*) FROM people GROUP BY home",
    "SELECT a.id, b.id FROM people a JOIN people b ON a.home = b.home",
    "SELECT id, home = {'zip code': NULL, city: 'Rome'}, home < ('P', 1), {a: NULL} IS NULL FROM people",
    "SELECT {a: id, b: NULL} = {b: NULL, a: 1}, struct_pack(id, n := nick) FROM people",
    "SELECT CAST([{a: id}, {b: nick}, {A: 2.5}] AS VARCHAR) FROM people",
    "SELECT CAST(home AS STRUCT(town TEXT, city TEXT)), CAST((nick, id) AS place), CAST((id, nick) AS TEXT) FROM people",
    "SELECT CAST(r AS STRUCT(b BIGINT, a TEXT)), CAST([r] AS TEXT) FROM (SELECT (id, nick) AS r FROM people LIMIT 9)",
    "SELECT s.n FROM (SELECT {n: id, m: nick} AS s FROM people) WHERE s.m = 'b'",
    "SELECT home FROM people UNION SELECT {city: nick} FROM people",
    "SELECT CAST(tags AS MAP(VARCHAR, DOUBLE)), tags['a'], coalesce(tags, MAP {'z': 0.5}) FROM people",
]
TEXT_LIKE = [
    "SELECT id FROM (SELECT id FROM people ORDER BY feels, id LIMIT 2)",
    "SELECT min(feels), max(feels), count(DISTINCT feels) FROM people",
    "SELECT id, feels < 'ok', feels < 'ok'::mood, feels IN ('ok', 'glad'), coalesce(feels, 'none') FROM people",
    "SELECT id FROM people WHERE feels >= 'sad'::mood AND feels <= 'happy'::mood AND 'sad'::mood < 'ok'::mood",
    "SELECT id, upper(feels), feels || '!', feels LIKE 'h%', TRY_CAST(nick AS mood) FROM people",
    "SELECT p.id, n.mail FROM people p JOIN notes n ON p.feels = n.feels",
    "SELECT id FROM people WHERE token = '{A000000000000000000000000000000B}' AND token > '9"
    "0000000-0000-0000-0000-000000000000'",
    "SELECT token, count(*) FROM people WHERE token NOT IN ('F0000000-0000-0000-0000-000000000001', "
    "'00000000-0000-0000-0000-000000000001') GROUP BY token",
    "SELECT id, TRY_CAST(doc AS INTEGER), TRY_CAST(doc AS INTEGER[]), length(doc), doc = '7', home::JSON FROM people",
    "SELECT id, greatest(feels, 'ok'), list_contains([feels], 'glad') FROM people",
    "SELECT id, coalesce(doc, 'null')::INTEGER FROM people WHERE id > 3",
]
COLLATIONS = [
    "SELECT id FROM people WHERE mail = 'ann@x' AND mail = 'ANN@x' AND mail >= 'a' AND mail < 'B'",
    "SELECT id FROM people WHERE (mail = 'ann@x' OR mail = 'bob@X') AND mail NOT IN ('BOB@x', 'c')",
    "SELECT id FROM people WHERE upper(mail) = 'ann@x' AND upper(mail) = 'Ann@x' AND mail || '' = 'aNN@X'",
    "SELECT id, mail = nick, mail::TEXT = 'ANN@x', mail COLLATE \"C\" = 'Ann@x', nick COLLATE NOCASE = 'b' FROM people",
    "SELECT id FROM people WHERE 'a' COLLATE NOCASE = 'A' AND (CASE WHEN id > 2 THEN 'x' ELSE mail END) = 'X'",
    "SELECT count(*), count(DISTINCT nick COLLATE NOCASE) FROM people GROUP BY mail",
    "SELECT count(DISTINCT mail), lower(max(mail)), lower(min(mail)) FROM people",
    "SELECT p.id, n.stamp FROM people p FULL JOIN notes n ON p.mail = n.mail",
    "SELECT p.id, n.stamp FROM people p JOIN notes n ON p.mail = n.mail WHERE p.mail = 'Ann@X'",
    "SELECT id, count(*) OVER (PARTITION BY mail) FROM people",
    "SELECT count(*) FROM (SELECT mail FROM people INTERSECT SELECT mail FROM notes)",
    "SELECT id FROM people WHERE mail IN (SELECT mail FROM notes)",
    "SELECT id FROM (SELECT id, mail FROM people UNION ALL SELECT 0, 'Zed') WHERE mail = 'zED'",
    "SELECT id, (SELECT count(*) FROM notes WHERE length(stamp) + 60 < ascii(p.mail)) FROM people p",
]
NUMBERS = [
    "SELECT id, huge / 2, huge % 2, wide / 2, 7 / (wide / 9 + 1), (huge + 1) / -3 FROM people",
    "SELECT sum(huge) / 4, sum(wide) / 2, max(wide) / 2, sum(abs(huge)) / 2 FROM people",
    "SELECT id::HUGEINT / 2, round(huge) / 2, coalesce(huge, 1) / 2, huge / 2.0 FROM people",
    "SELECT TRY_CAST(nick AS INTEGER), TRY_CAST(wide AS INTEGER), TRY_CAST('1x' AS DATE), TRY_CAST(id AS TEXT), "
    "TRY_CAST(CAST(id AS TEXT) AS TINYINT), TRY_CAST([nick, '1'] AS INTEGER[]) FROM people",
    "SELECT round(huge, -1) / 4, floor(wide) / 2, ~id FROM people WHERE id > 1",
    "SELECT ~id, port & 255, xor(port, 65535) FROM hosts",
]
OPAQUE = [
    "SELECT id, bits, nanos, bits IS NULL, nanos::VARCHAR FROM people",
    "SELECT n.stamp, p.bits FROM notes n LEFT JOIN people p ON p.nick = n.mail",
    "SELECT p.bits, count(p.bits) OVER () FROM notes n LEFT JOIN people p ON FALSE",
]
# Python's DuckDB fetches no instant, so they are selected as text.
INSTANTS = [
    "seen::TEXT, seen::DATE, seen::TIMESTAMP, born::TIMESTAMPTZ::TEXT, born::DATE::TIMESTAMPTZ::TEXT, seen || ''",
    "seen > born, seen >= '2021-03-14 01:30', seen = TIMESTAMPTZ '2021-11-07 01:30:00-04', seen < DATE '2021-01-01'",
    "seen IN ('2021-03-14 01:30', '2021-11-07 06:30:00.5Z'), seen = '2021-01-01 03:00:00 Europe/Paris'",
    "seen AT TIME ZONE 'Asia/Tokyo', (born AT TIME ZONE 'europe/paris')::TEXT, timezone('UTC', seen)",
    "(seen + INTERVAL '1' DAY)::TEXT, (INTERVAL '24 hours' + seen)::TEXT, (seen + INTERVAL '1 month 3 hours')::TEXT",
    "(seen - id * INTERVAL '1' HOUR)::TEXT, (seen + id * INTERVAL '1' DAY)::TEXT",
    "year(seen), extract(hour FROM seen), dayname(seen), last_day(seen), strftime(seen, '%d %H:%M')",
    "epoch(seen), extract(epoch FROM seen), epoch_ms(seen), to_timestamp(id * 1e8)::TEXT",
    "date_trunc('day', seen)::TEXT, date_trunc('hour', seen)::TEXT, time_bucket(INTERVAL '1' DAY, seen)::TEXT",
    "date_diff('day', seen, TIMESTAMPTZ '2021-12-01'), date_diff('hour', seen, TIMESTAMPTZ '2021-12-01 00:10')",
    "date_sub('minute', born::TIMESTAMPTZ, seen), coalesce(seen, born)::TEXT, greatest(seen, born)::TEXT",
    "seen < now() - INTERVAL '7 days', current_date = localtimestamp::DATE, current_date = now()::DATE",
    "now() AT TIME ZONE 'Asia/Tokyo' > now() AT TIME ZONE 'UTC'",
    "(seen - INTERVAL '1 day 3 hours')::TEXT, (seen + INTERVAL '-1 month -3 hours')::TEXT",
    "(seen + to_hours(id))::TEXT, format('{}', seen), printf('%s %d', seen, id)",
    "(avg(seen) OVER (ORDER BY id))::TEXT, (TIMESTAMPTZ '2021-03-01 01:00' - INTERVAL '1 month 2 hours')::TEXT",
]
INSTANT_QUERIES = [
    *(f"SELECT id, {items} FROM people" for items in INSTANTS),
    "SELECT stamp::TIMESTAMPTZ::TEXT, TRY_CAST(mail AS TIMESTAMPTZ)::TEXT FROM notes",
    "SELECT seen::DATE, count(*), max(seen)::TEXT FROM people GROUP BY 1",
    "SELECT count(*) FROM people a JOIN people b ON a.seen = b.seen",
    "SELECT avg(seen)::TEXT, median(seen)::TEXT, quantile_cont(seen, 0.3)::TEXT FROM people",
]
ONLY_IN_UTC = [
    "SELECT id, seen - born, seen - '2021-01-01'::TIMESTAMPTZ FROM people",
    "SELECT id, count(*) OVER (ORDER BY seen RANGE INTERVAL '1' DAY PRECEDING) FROM people",
    "SELECT id, (seen + (seen - born))::TEXT FROM people",
]
REFUSED = [
    ("SELECT DISTINCT bits FROM people", "DISTINCT on a value of type BIT"),
    ("SELECT id FROM people ORDER BY nanos", "ORDER BY on a value of type TIMESTAMP_NS"),
    ("SELECT max(nanos) FROM people", "MAX on a value of type"),
    ("WITH p AS (SELECT a.id FROM people a JOIN people b ON a.bits = b.bits) FROM p, p q", "of type BIT"),
    ("SELECT born::TIMESTAMP(9) FROM people", "TIMESTAMP(9)"),
    ("SELECT id::UINTEGER FROM people", "UINTEGER"),
    ("SELECT home::STRUCT(town TEXT) FROM people", "cannot cast"),
    ("SELECT home.town FROM people", "has no field town"),
    ("SELECT mail = nick COLLATE NOACCENT FROM people", "the collations NOCASE and NOACCENT cannot meet"),
    ("SELECT nick COLLATE klingon FROM people", "the collation klingon"),
    ("SELECT id FROM people WHERE token = 'abc'", "not a value of type UUID"),
    ("SELECT id FROM people WHERE seen > 'yesterday'", "not a value of type TIMESTAMP WITH TIME ZONE"),
    ("SELECT seen AT TIME ZONE 'Mars/Olympus' FROM people", "unknown time zone"),
    ("SELECT {t: seen}::TEXT FROM people", "a CAST of STRUCT"),
    ("SELECT id FROM people WHERE bits = '101'", "a string as a value of type BIT"),
    ("SELECT ~port FROM hosts", "may be unsigned"),
    ("SELECT ~top FROM (SELECT max(masks[1]) AS top FROM hosts)", "may be unsigned"),
    ("SELECT format('{}', [seen]) FROM people", "a CAST of TIMESTAMP WITH TIME ZONE ARRAY"),
]


def every_digit(row):
    return tuple(value if isinstance(value, Decimal) else comparable(value) for value in row)


class CheckedDatabase(TypesDatabase):
    def check(self, sql):
        zone = ["--set", f"timeZone={self.zone}"]
        expected = self.as_written(sql)
        assert expected
        [rewrite] = answers(["rewrite", "--dialect", "duckdb", "--format", "json", *zone], [sql], TYPES_CATALOG)
        assert "error" not in rewrite, rewrite
        assert same_rows(expected, self.as_rewritten(rewrite)), (expected, self.as_rewritten(rewrite), rewrite["sql"])
        [plan] = answers(["plan", "--sql", "duckdb", *zone], [sql], TYPES_CATALOG)
        assert same_rows(expected, self.in_stages(plan))
        return plan


@pytest.fixture(scope="module")
def databases():
    return {zone: CheckedDatabase(zone, convert=every_digit) for zone in ZONES}


def plan_of(sql, *flags):
    return answers(["plan", *flags], [sql], TYPES_CATALOG)[0]


@pytest.mark.parametrize("sql", [*STRUCTS, *TEXT_LIKE, *NUMBERS, *OPAQUE, *ONLY_IN_UTC])
def test_rows_are_those_of_duckdb(databases, sql):
    databases["UTC"].check(sql)


@pytest.mark.parametrize("sql", COLLATIONS)
def test_collated_text_is_neither_folded_nor_hashed(databases, sql):
    stages = {stage["id"]: stage for stage in databases["UTC"].check(sql)["stages"]}
    for edge in (edge for stage in stages.values() for edge in stage["inputs"]):
        assert not any("mail" in stages[edge["stage"]]["schema"][key]["name"] for key in edge.get("keys", []))


def test_a_subquery_is_evaluated_for_each_spelling_of_collated_text(databases):
    sql = "SELECT id, (SELECT o.id FROM people o WHERE o.id > ascii(p.mail) - 95 ORDER BY 1 LIMIT 1) FROM people p"
    expected = [(1, 1), (2, 3), (3, 4), (4, 1), (5, None), (6, 1)]
    [rewrite] = answers(["rewrite", "--dialect", "duckdb", "--format", "json"], [sql], TYPES_CATALOG)
    assert same_rows(expected, databases["UTC"].as_rewritten(rewrite))
    assert same_rows(expected, databases["UTC"].in_stages(plan_of(sql, "--sql", "duckdb")))


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("sql", INSTANT_QUERIES)
def test_instants_follow_the_setting(databases, zone, sql):
    databases[zone].check(sql)


@pytest.mark.parametrize("sql", ONLY_IN_UTC)
def test_what_is_unclear_outside_utc_is_refused(sql):
    assert "outside UTC" in plan_of(sql, "--set", "timeZone=Europe/Paris")["error"]["message"]


@pytest.mark.parametrize(("sql", "message"), REFUSED)
def test_refusals_name_their_cause(sql, message):
    assert message in plan_of(sql)["error"]["message"]


def test_the_schema_has_the_declared_types():
    assert [column["type"] for column in plan_of("SELECT * FROM people")["resultSchema"][3:]] == [
        "ENUM('sad', 'ok', 'happy')",
        "UUID",
        "JSON",
        'STRUCT(city VARCHAR, "zip code" INTEGER)',
        "MAP(VARCHAR, INTEGER)",
        "DECIMAL(38,0)",
        "DECIMAL(20,0)",
        "TIMESTAMP WITH TIME ZONE",
        "TIMESTAMP",
        "BIT",
        "TIMESTAMP_NS",
    ]


@pytest.mark.parametrize(
    ("item", "expected"),
    [("now()", "TIMESTAMP"), ("now() - INTERVAL '1' DAY", "TIMESTAMP"), ("now() - 86400000", "BIGINT")],
)
def test_now_is_milliseconds_only_where_it_must_be(item, expected):
    assert plan_of(f"SELECT {item}")["resultSchema"][0]["type"] == expected


def test_a_cached_plan_serves_only_the_same_zone_and_the_same_kind_of_literal():
    literals = ["2021-01-01", "2021-01-02", "2021-01-01 00:00+02", "2021-01-01 00:00 Asia/Tokyo", "never"]
    queries = [
        f"SET timeZone = '{zone}'; SELECT seen + INTERVAL '{interval}' FROM people WHERE seen > '{literal}'"
        for zone in ZONES
        for literal in literals
        for interval in ["1 hour", "2 hours", "1 day 1 hour"]
    ]
    words = ["plan", "--sql", "duckdb"]
    cached = answer_lines([*words, "--set", "query.plan.cache.enabled=true"], queries, TYPES_CATALOG)
    assert cached == answer_lines(words, queries, TYPES_CATALOG)


@pytest.mark.parametrize(("zone", "fits"), [("UTC", True), ("Asia/Kolkata", False)])
def test_a_cube_has_its_hours_in_utc(tmp_path, zone, fits):
    cube = (
        "CREATE MATERIALIZED VIEW hours AS SELECT date_trunc('hour', seen) AS h, count(*) AS n FROM people GROUP BY 1"
    )
    engines = ["--writer", "duckdb", "--reader", "duckdb"]
    design = json.loads(tufa("cube", *TYPES_CATALOG, *engines, "--format", "json", "-e", cube).stdout)
    database = TypesDatabase(zone)
    database.plain.execute(design["build"][0])
    (tmp_path / "cube.json").write_text(json.dumps(design["catalog"]))
    sql = "SELECT date_trunc('day', seen)::TEXT, year(seen), count(*) FROM people WHERE seen >= '2021-03-14' GROUP BY 1, 2"
    words = ["rewrite", "--dialect", "duckdb", "--format", "json", "--set", f"timeZone={zone}"]
    [answer] = answers(words, [sql], [*TYPES_CATALOG, "--catalog", tmp_path / "cube.json"])
    assert ('"hours"' in answer["sql"]) == fits
    assert same_rows(database.as_written(sql), database.as_rewritten(answer))


def test_a_dropped_table_takes_its_key_along(tmp_path):
    schema = tmp_path / "schema.sql"
    schema.write_text(
        "CREATE TABLE t (a INT PRIMARY KEY); CREATE TABLE u (b INT); DROP TABLE IF EXISTS t, v;"
        "CREATE TABLE IF NOT EXISTS t (a INT)"
    )
    distinct, other = answer_lines(["plan"], ["SELECT DISTINCT a FROM t", "SELECT b FROM u"], ["--catalog", schema])
    assert '"Aggregate"' in distinct
    assert '"error"' not in other
