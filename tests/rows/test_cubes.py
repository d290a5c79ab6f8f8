import json

import pytest
from harness import CATALOG, HERE, ROOT, Database, plans, rewrites, same_rows, tufa

SHOP = ["--catalog", ROOT / "examples/shop.sql"]
SALES = (ROOT / "examples/sales_cube.sql").read_text()
FACTS = "FROM trips t LEFT JOIN keyed k ON k.a = t.id"
TRIPS = f"""CREATE MATERIALIZED VIEW by_hour AS SELECT DATE_TRUNC('hour', started) AS hour, city, shared, COUNT(*) AS n,
    AVG(fare) AS fare, AVG(millis) AS millis, MAX(km) - MIN(km) AS spread, VAR_SAMP(km) AS v, CORR(km, id) AS c, SUM(k.b) FILTER (WHERE id > 1) AS b,
    COUNT(DISTINCT k.s) AS kinds, APPROX_PERCENTILE(km, 0.5) AS median {FACTS} WHERE id < 9 GROUP BY 1, 2, 3"""


def design(writer, *readers, flags=(), sql=SALES, catalog=SHOP):
    words = [word for reader in readers for word in ("--reader", reader)]
    return json.loads(tufa("cube", *catalog, "--writer", writer, *words, *flags, "--format", "json", "-e", sql).stdout)


def ways(cube):
    return [(metric["strategy"], metric["sketch"]) for metric in cube["metrics"][2:]]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    cube, database = design("duckdb", "duckdb", sql=TRIPS, catalog=CATALOG), Database()
    for statement in cube["build"]:
        database.plain.execute(statement)
    file = tmp_path_factory.mktemp("cube") / "cube.json"
    file.write_text(json.dumps(cube["catalog"]))
    return database, ["--catalog", str(file)]


@pytest.mark.parametrize(
    ("fits", "items", "rest"),
    [
        (True, "city, COUNT(*), AVG(fare), SUM(fare), COUNT(fare), AVG(millis), MIN(km)", "GROUP BY city"),
        (True, "STDDEV_POP(km), VAR_SAMP(km), CORR(km, id), COVAR_SAMP(km, id), REGR_AVGX(km, id)", ""),
        (True, "shared, STDDEV_SAMP(km), COVAR_POP(km, id)", "GROUP BY shared"),
        (True, "COUNT(*), AVG(fare), VAR_POP(km), COUNT(DISTINCT k.s)", "AND city = 'nowhere'"),
        (True, "DATE_TRUNC('month', started), CAST(started AS DATE), YEAR(started), COUNT(*)", "GROUP BY 1, 2, 3"),
        (True, "city, COUNT(DISTINCT k.s), SUM(k.b) FILTER (WHERE id > 1), COUNT(DISTINCT shared)", "GROUP BY city"),
        (True, "city, GROUPING(city), COUNT(*) FILTER (WHERE shared), MAX(UPPER(city))", "GROUP BY ROLLUP (city)"),
        (True, "COUNT(*)", "AND started >= TIMESTAMP '2024-02-29 08:00:00' AND started < DATE '2024-03-01'"),
        (False, "COUNT(*)", "AND started >= TIMESTAMP '2024-02-29 08:30:00'"),
        (False, "COUNT(*)", "AND started <= TIMESTAMP '2024-02-29 08:00:00'"),
        (False, "DATE_TRUNC('minute', started), COUNT(*)", "GROUP BY 1"),
        (False, "SUM(k.b)", ""),
        (False, "SUM(DISTINCT fare)", ""),
        (False, "COUNT(*) FILTER (WHERE km > 1000002)", ""),
    ],
)
def test_a_cube_gives_the_rows_of_the_facts(built, fits, items, rest):
    database, fragment = built
    sql = f"SELECT {items} {FACTS} WHERE 9 > id {rest}"
    answer = rewrites([sql], *fragment)[0]
    assert ('"trips"' not in answer["sql"]) == fits
    assert same_rows(database.as_written(sql), database.as_rewritten(answer))
    assert plans([sql], *fragment)[0]["resultSchema"] == plans([sql])[0]["resultSchema"]


@pytest.mark.parametrize(
    "facts", [FACTS, f"{FACTS} WHERE id < 3", "FROM trips", FACTS.replace("LEFT", "") + " WHERE id < 9"]
)
def test_other_facts_are_not_answered_even_from_the_cache(built, facts):
    queries = [f"SELECT COUNT(*) {FACTS} WHERE id < 9", f"SELECT COUNT(*) {facts}"]
    answers = rewrites(queries, *built[1], "--set", "query.plan.cache.enabled=true")
    assert ["by_hour" in answer["sql"] for answer in answers] == [True, False]


def test_the_one_row_of_a_total_is_no_fact(tmp_path):
    cube = design(
        "duckdb", "duckdb", sql="CREATE MATERIALIZED VIEW total AS SELECT COUNT(*) AS n FROM vacant", catalog=CATALOG
    )
    (tmp_path / "cube.json").write_text(json.dumps(cube["catalog"]))
    queries = ["SELECT COUNT(*) FROM vacant", "SELECT MAX(1) FROM vacant", "SELECT COUNT(*) FROM vacant GROUP BY 1 + 1"]
    answers = rewrites(queries, "--catalog", tmp_path / "cube.json")
    assert ['"total"' in answer["sql"] for answer in answers] == [True, False, False]


def test_strategies_follow_from_what_engines_share():
    pre, ingest, facts = "pre-aggregated", "ingest-time", "fact-grain"
    assert ways(design("spark", "spark")) == [(pre, "HLL"), (pre, "KLL"), (pre, "KLL")]
    assert ways(design("trino", "trino")) == [(pre, "HLL"), (pre, "t-digest"), (pre, "t-digest")]
    assert ways(design("spark", "pinot")) == [(pre, "theta"), (pre, "KLL"), (pre, "KLL")]
    assert ways(design("spark", "druid")) == [(pre, "HLL"), (ingest, "quantiles"), (ingest, "t-digest")]
    assert ways(design("postgres", "postgres")) == [(pre, "HLL"), (pre, "KLL"), (pre, "REQ")]
    for cube in (design("spark", "trino"), design("spark", "spark", "trino"), design("trino", "spark")):
        assert ways(cube) == [(facts, None)] * 3
        assert [metric["strategy"] for metric in cube["metrics"][:2]] == [pre, pre]
        assert len(cube["build"]) == 1 and "GROUP BY" in cube["build"][0]


def test_a_tail_gets_a_larger_sketch_which_the_median_shares():
    cube = design("spark", "spark")
    assert [metric["size"] for metric in cube["metrics"][3:]] == [200, 800]
    assert "p99 may lie anywhere from p98.65 to p99.35" in cube["metrics"][4]["warnings"][0]
    assert cube["build"][0].count("kll_sketch_agg_double") == 1
    assert (
        "poor for the tail"
        in design("spark", "spark", sql=SALES.replace("0.99", "0.9999"))["metrics"][4]["warnings"][0]
    )


def test_druid_is_told_to_hash_utf8():
    metric = design("trino", "druid")["ingestion"][1]["metricsSpec"][0]
    assert (metric["type"], metric["lgK"], metric["stringEncoding"]) == ("HLLSketchBuild", 14, "utf8")


def test_druid_gets_a_time_and_the_types_of_dimensions(tmp_path):
    cube = design("spark", "druid")
    spec = cube["ingestion"][0]
    assert spec["timestampSpec"]["column"] == "hour"
    assert spec["dimensions"][:3] == [
        {"name": "hour", "type": "long"},
        "category",
        {"name": "revenue", "type": "double"},
    ]
    (tmp_path / "cube.json").write_text(json.dumps(cube["catalog"]))
    sql = "SELECT YEAR(placed), SUM(total) FROM orders JOIN products USING (product_id) GROUP BY 1"
    done = tufa("rewrite", *SHOP, "--catalog", tmp_path / "cube.json", "--dialect", "druid", "-e", sql)
    assert 'MILLIS_TO_TIMESTAMP(t1."hour")' in done.stdout


def test_a_users_choice_wins_or_is_refused():
    assert [
        way[1] for way in ways(design("trino", "trino", flags=["--sketch", "qdigest", "--sketch", "P99=T-Digest"]))
    ] == ["HLL", "q-digest", "t-digest"]
    assert "native queries" in design("spark", "druid", flags=["--sketch", "kll"])["metrics"][3]["warnings"][0]
    for wish, cause in [
        ("kll", "spark writes no kll sketch"),
        ("p50=hll", "no such metric named p50"),
        ("ddsketch", "unknown sketch"),
    ]:
        assert cause in design("spark", "trino", flags=["--sketch", wish])["error"]["message"]


def test_a_file_extends_the_table_of_sketches(tmp_path):
    skills = {"evidence": "documentation", "merge": "kll_merge($1)", "read": "kll_quantile($m, $2)"}
    file = tmp_path / "more.json"
    file.write_text(
        "\ufeff// A plugin.\r\n"
        + json.dumps({"sketches": [{"name": "datasketches-kll", "engines": {"trino": skills}}]})
    )
    assert ways(design("spark", "trino", flags=["--sketch-table", file]))[1] == ("pre-aggregated", "KLL")
    assert ["spark", "trino", "KLL", "(documentation)"] in [
        line.split() for line in tufa("sketches", "--sketch-table", file).stdout.splitlines()
    ]
    file.write_text(file.read_text().replace("$2", "$7"))
    done = tufa("sketches", "--sketch-table", file)
    assert (done.returncode, "engines.trino.read must be" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT 1", "expected CREATE MATERIALIZED VIEW"),
        ("CREATE MATERIALIZED VIEW c AS SELECT COUNT(*) FROM orders GROUP BY coupon", "must select each key"),
        ("CREATE MATERIALIZED VIEW c AS SELECT coupon FROM orders GROUP BY 1 HAVING COUNT(*) > 1", "this form of cube"),
        ("CREATE MATERIALIZED VIEW c AS SELECT COUNT(*) FROM (SELECT * FROM orders LIMIT 5) o", "more than tables"),
        ("CREATE MATERIALIZED VIEW c AS SELECT coupon COLLATE NOCASE k, COUNT(*) FROM orders GROUP BY 1", "collation"),
    ],
)
def test_what_is_no_cube_is_refused(sql, cause):
    assert cause in design("spark", "spark", sql=sql)["error"]["message"]


def test_a_cube_that_no_longer_binds_is_a_warning(tmp_path):
    (tmp_path / "cube.json").write_text(
        (HERE.parent / "formats/cube-1.json").read_text().replace("SUM(total)", "SUM(gone)")
    )
    done = tufa("explain", *SHOP, "--catalog", tmp_path / "cube.json", "-e", "SELECT COUNT(*) FROM orders")
    assert "the cube sales_hourly is left out: unknown column gone" in done.stdout
