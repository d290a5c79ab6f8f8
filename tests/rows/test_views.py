"""Materialized views: their rows, how they are declared, and the cubes that a log suggests."""

import json
from collections import Counter

import duckdb
import pytest
from harness import ROOT, STANDARD, answers, comparable, same_rows, tufa
from random_views import ROWS, SCHEMA, compare

SHOP = ["--catalog", ROOT / "examples/shop.sql", "--catalog", ROOT / "examples/shop.json"]
REWRITE = ["rewrite", "--dialect", "duckdb", "--format", "json", "--set", "useMaterializedViews=true"]
BY_BUYER = "SELECT buyer, qty, COUNT(*) AS n, SUM(amount) AS total, COUNT(amount) AS paid FROM sale GROUP BY 1, 2"
BY_DAY = "SELECT DATE_TRUNC('day', sold) AS day, qty, COUNT(*) AS n FROM sale GROUP BY 1, 2"
WITH_ITEMS = "SELECT s.id, s.qty, i.id AS item, i.kind FROM sale s JOIN item i ON s.item = i.id"
PAIRS = "SELECT a.id AS x, b.id AS y, a.big FROM sale a JOIN sale b ON a.qty = b.id WHERE b.big > 0"


def catalog_of(folder, ddl, facts=None):
    (folder / "schema.sql").write_text(SCHEMA + ddl)
    (folder / "facts.json").write_text(json.dumps({"tables": facts or {}}))
    return ["--catalog", folder / "schema.sql", "--catalog", folder / "facts.json"]


def rows_of(con, sql):
    return [comparable(row) for row in con.execute(sql).fetchall()]


@pytest.fixture(scope="module")
def con():
    return duckdb.connect(config={"threads": 1}).execute(SCHEMA + ROWS + STANDARD)


def test_random_queries_keep_their_rows_and_a_fifth_are_answered(tmp_path):
    totals = Counter()
    for seed in range(4):
        counts, faults = compare(seed, tmp_path)
        assert faults == []
        totals += counts
    assert totals["answered"] >= totals["queries"] / 5 and totals["with_newer_facts"] > 0


@pytest.mark.parametrize(
    ("fits", "view", "sql"),
    [
        # Ranges and classes of equal columns.
        (True, "SELECT id, qty FROM sale WHERE qty > 1", "SELECT id FROM sale WHERE qty IN (2, 4)"),
        (False, "SELECT id, qty FROM sale WHERE qty > 1", "SELECT id FROM sale WHERE qty >= 1"),
        (False, "SELECT id FROM sale WHERE qty > 1", "SELECT id FROM sale WHERE qty > 2"),
        (True, "SELECT id FROM sale WHERE qty = 2", "SELECT id, qty FROM sale WHERE 2 = qty"),
        (True, "SELECT id, qty FROM sale WHERE qty > 2 OR big = 1", "SELECT id FROM sale WHERE qty = 3"),
        (True, "SELECT id, sold FROM sale WHERE YEAR(sold) = 2025", "SELECT id FROM sale WHERE sold BETWEEN '2025-01-02' AND '2025-01-04'"),
        (True, WITH_ITEMS + " WHERE s.item > 1", "SELECT s.item, kind FROM item i, sale s WHERE i.id = s.item AND i.id > 2"),
        (False, "SELECT id FROM sale WHERE qty = buyer", "SELECT id FROM sale"),
        # Other tables than the view has.
        (True, BY_BUYER, "SELECT tier, AVG(amount), SUM(qty), SUM(tier) FROM sale s JOIN buyer b ON b.id = s.buyer GROUP BY 1"),
        (False, BY_BUYER, "SELECT kind, COUNT(*) FROM sale s JOIN item i ON i.id = s.item GROUP BY 1"),
        (True, WITH_ITEMS, "SELECT qty, item FROM sale WHERE item > 0"),
        (False, WITH_ITEMS, "SELECT qty FROM sale"),
        (False, WITH_ITEMS + " WHERE kind = 'a'", "SELECT qty FROM sale WHERE item > 0"),
        (True, WITH_ITEMS.replace("JOIN", "LEFT JOIN"), "SELECT qty FROM sale"),
        (False, "SELECT qty FROM sale s LEFT JOIN tag t ON t.item = s.item", "SELECT qty FROM sale"),
        (True, PAIRS, "SELECT p.id, q.big FROM sale p, sale q WHERE q.qty = p.id AND p.big > 0"),
        (False, PAIRS, "SELECT p.id FROM sale p, sale q WHERE q.qty = p.id AND q.big > 0"),
        # The very same groups.
        (True, "SELECT qty, MEDIAN(big) * 2 AS m FROM sale GROUP BY 1 HAVING COUNT(*) > 18", "SELECT MEDIAN(big) * 2 FROM sale WHERE qty > 0 GROUP BY qty HAVING COUNT(*) > 18"),
        (False, "SELECT qty, COUNT(*) AS n FROM sale GROUP BY 1 HAVING COUNT(*) > 18", "SELECT COUNT(*) FROM sale"),
        (False, "SELECT qty, COUNT(DISTINCT buyer) AS n FROM sale GROUP BY 1", "SELECT COUNT(DISTINCT buyer) FROM sale"),
        (True, "SELECT COUNT(*) AS n FROM sale", "SELECT o.id, (SELECT COUNT(*) FROM sale WHERE o.id > 1) FROM region o"),
        (True, BY_DAY, "SELECT qty, COUNT(*) FROM sale WHERE sold IS NOT NULL GROUP BY 1"),
        # What has one value only when it is run.
        (False, "SELECT id FROM sale WHERE sold < NOW()", "SELECT id FROM sale WHERE sold < NOW()"),
        (False, "SELECT id FROM sale WHERE RANDOM() < 2", "SELECT id FROM sale WHERE RANDOM() < 2"),
        # By its name, whatever it is.
        (True, "SELECT id, RANK() OVER (ORDER BY qty) AS place FROM sale", "SELECT place FROM stored WHERE id < 9"),
    ],
)  # fmt: skip
def test_a_view_gives_the_rows_of_the_facts(con, tmp_path, fits, view, sql):
    con.execute(f"CREATE OR REPLACE TABLE stored AS {view}")
    answer = answers(REWRITE, [sql], catalog_of(tmp_path, f"CREATE MATERIALIZED VIEW stored AS {view}"))[0]
    assert ('"stored"' in answer["sql"]) == fits
    assert same_rows(rows_of(con, sql), rows_of(con, answer["sql"]))


def test_newer_rows_come_from_the_facts(con, tmp_path):
    earlier = BY_DAY.replace("GROUP", "WHERE sold < '2025-01-01 15:00:00' GROUP")
    con.execute(f"CREATE OR REPLACE TABLE stored AS {earlier}")
    catalog = catalog_of(
        tmp_path,
        f"CREATE MATERIALIZED VIEW stored AS {BY_DAY}",
        {"stored": {"completeUntil": {"DAY": "2025-01-01 15:00:00"}}},
    )
    count = "SELECT qty, COUNT(*) FROM sale WHERE {} GROUP BY 1"
    queries = [count.format(where) for where in ("TRUE", "sold < DATE '2024-12-31'", "sold >= DATE '2025-01-02'")]
    written = answers(REWRITE, [*queries, "SELECT * FROM stored"], catalog)
    for sql, answer in zip([*queries, BY_DAY], written, strict=True):
        assert same_rows(rows_of(con, sql), rows_of(con, answer["sql"]))
    assert [('"stored"' in each["sql"], '"sale"' in each["sql"]) for each in written] == [
        (True, True),
        (True, False),
        (False, True),
        (True, True),
    ]


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({"stored": {"completeUntil": {"week": "2025-01-01"}}}, "stored has no column week"),
        ({"stored": {"completeUntil": {"day": "soon"}}}, "'soon' is no TIMESTAMP"),
        ({"stored": {"completeUntil": "2025-01-01"}}, "one column and a time"),
        ({"sale": {"completeUntil": {"sold": "2025-01-01"}}}, "must be a cube or a materialized view"),
        ({"stored": {"completeUntil": {"n": 5}}}, "stored is left out: completeUntil: it has no dimension n"),
    ],
)
def test_a_wrong_time_is_named(tmp_path, facts, cause):
    catalog = catalog_of(tmp_path, f"CREATE MATERIALIZED VIEW stored AS {BY_DAY}", facts)
    done = tufa("explain", *catalog, "--set", "useMaterializedViews=true", "-e", "SELECT COUNT(*) FROM sale")
    assert cause in done.stdout + done.stderr and "Scan stored" not in done.stdout


def test_the_cache_serves_a_view_only_within_its_range(tmp_path):
    view = "CREATE MATERIALIZED VIEW tenant_{0} AS SELECT id, qty FROM sale WHERE buyer = {0} AND qty > 1;"
    catalog = catalog_of(tmp_path, "".join(map(view.format, range(1000))))
    cases = [(7, 2), (7, 3), (7, 0), (999, 2), (1000, 2), (7, 4)]
    queries = [f"SELECT id FROM sale WHERE buyer = {buyer} AND qty > {qty}" for buyer, qty in cases]
    written = answers([*REWRITE, "--set", "query.plan.cache.enabled=true"], queries, catalog)
    read = [each["sql"].split('FROM "')[1].split('"')[0] for each in written]
    assert read == ["tenant_7", "tenant_7", "sale", "tenant_999", "sale", "tenant_7"]


LOG = [
    *["SELECT country, SUM(total) FROM orders JOIN customers USING (customer_id) GROUP BY 1"] * 3,
    "SELECT COUNT(*), AVG(o.total) FROM customers c, orders o WHERE c.customer_id = o.customer_id AND placed >= DATE '2025-03-01'",
    *["SELECT is_mobile, APPROX_COUNT_DISTINCT(user_id) FROM visits WHERE day = DATE '2025-01-01' GROUP BY 1"] * 2,
    "SELECT order_id, SUM(total) FROM orders GROUP BY 1",
    "SELECT nothing FROM nowhere",
]


@pytest.mark.parametrize("is_masked", [False, True])
def test_proposed_cubes_answer_the_share_that_is_stated(tmp_path, is_masked):
    log = tmp_path / "queries.sql"
    log.write_text("\ufeff" + ";\r\n".join(LOG))
    if is_masked:
        tufa("plan", *SHOP, "--query-log", tmp_path / "log.json", log)
    proposed = json.loads(
        tufa("cube", *SHOP, "--from-log", tmp_path / "log.json" if is_masked else log, "--format", "json").stdout
    )
    assert (proposed["queries"], proposed["answered"], proposed["unplanned"]) == (8, 6, 1)
    assert [cube["share"] for cube in proposed["cubes"]] == [0.5, 0.25]
    assert proposed["cubes"][1]["estimatedRows"] == 1461 * 2
    fragments = []
    for cube in proposed["cubes"]:
        design = tufa("cube", *SHOP, "--writer", "spark", "--reader", "spark", "--format", "json", "-e", cube["sql"])
        fragments += ["--catalog", tmp_path / f"{cube['name']}.json"]
        fragments[-1].write_text(json.dumps(json.loads(design.stdout)["catalog"]))
    assert tufa("explain", *SHOP, *fragments, log).stdout.count("Cube: answered from") == 6


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("ALTER TABLE tag ADD more INTEGER; ALTER TABLE tag RENAME label TO word", "answered from stored"),
        ("ALTER TABLE tag DROP item; ALTER TABLE tag ADD item INTEGER", "tag has changed"),
        ("ALTER TABLE tag ALTER item TYPE BIGINT", "tag has changed"),
        ("CREATE OR REPLACE TABLE tag (item INTEGER)", "tag has changed"),
        ("CREATE OR REPLACE VIEW some AS SELECT item FROM tag WHERE item >= 0", "some has changed"),
        ("DROP MATERIALIZED VIEW stored; CREATE MATERIALIZED VIEW stored AS SELECT item, COUNT(*) FROM tag GROUP BY 1", "column 2 needs a name"),
    ],
)  # fmt: skip
def test_a_view_that_is_no_longer_what_its_text_says_is_left_out(tmp_path, change, cause):
    ddl = 'CREATE VIEW "some" AS SELECT item FROM tag WHERE item > 0; CREATE MATERIALIZED VIEW stored AS FROM "some";'
    catalog = catalog_of(tmp_path, ddl + change.replace(" some ", ' "some" '))
    done = tufa("explain", *catalog, "--set", "useMaterializedViews=true", "-e", "SELECT item FROM tag WHERE item > 1")
    assert cause in done.stdout and ("Scan stored" in done.stdout) == cause.startswith("answered")
