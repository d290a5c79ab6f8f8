"""The page of explain --format html, in a browser."""

import os
import re
import shutil
from pathlib import Path

import pytest
from browser import ask
from harness import ROOT, tufa

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

SHOP = ["--catalog", ROOT / "examples/shop.sql", "--catalog", ROOT / "examples/shop.json"]
TOP_COUNTRIES = (ROOT / "examples/top_countries.sql").read_text()
READ_THRICE = """WITH s AS (SELECT customer_id, product_id, SUM(total) AS spent FROM orders GROUP BY 1, 2)
SELECT c.name, p.title, b.spent FROM s a JOIN customers c USING (customer_id) JOIN products p USING (product_id)
JOIN s b ON b.spent = a.spent JOIN visits v ON v.user_id = b.customer_id
WHERE a.spent > (SELECT AVG(spent) FROM s) ORDER BY 3"""
DEEP = "SELECT COUNT(*) FROM orders o0 " + " ".join(
    f"JOIN orders o{n + 1} ON o{n + 1}.order_id = o{n}.customer_id" for n in range(24)
)


def page_of(sql, *flags, catalog=SHOP):
    done = tufa("explain", "--format", "html", *catalog, *flags, "-", stdin=sql)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def look(tmp_path):
    return lambda page, script, **size: ask(tmp_path, [page], script, **size)[0]


@pytest.fixture(scope="module")
def pages():
    """TUFA_PAGE_SUITES may name folders of further queries."""
    made = [page_of(sql) for sql in (TOP_COUNTRIES, READ_THRICE, DEEP, "SELECT 1")]
    for suite in map(Path, os.environ.get("TUFA_PAGE_SUITES", "").split()):
        catalog = ["--catalog", suite / "schema.sql", "--catalog", suite / "stats.json"]
        made += [
            page_of("--" + sql, catalog=catalog) for sql in (suite / "queries.sql").read_text().split("-- name:")[1:]
        ]
    return made


def test_it_needs_no_network_and_carries_its_librarys_notice():
    page = page_of("SELECT 1")
    assert not re.search(r"(src|href)=|https?:|@import", page)
    assert "Chris Pettitt" in page


def test_each_box_has_its_figures_and_the_heaviest_is_marked_open_and_in_view(look):
    labels, heaviest, is_open, is_in_view, tags = look(
        page_of(DEEP),
        """return [all(".stage").map((box) => box.ariaLabel), one(".heaviest").ariaLabel,
        one(".heaviest").ariaPressed, within(one(".heaviest"), one("#stages")), all(".stage").map((box) => box.tagName)]""",
    )
    shares = {label: int(re.search(r"~\S+ rows? · cost \S+ \((\d+)%\); memory: ", label)[1]) for label in labels}
    assert len(labels) > 24 and shares[heaviest] == max(shares.values())
    assert is_open == "true" and is_in_view and set(tags) == {"BUTTON"}


def test_no_edge_crosses_a_box_and_no_boxes_overlap(pages, tmp_path):
    answers = ask(
        tmp_path,
        pages,
        """
        const origin = rect(one("#edges")), boxes = all(".stage").map(rect);
        const isInside = (x, y) => boxes.filter((box) => x > box.left + 1 && x < box.right - 1 && y > box.top + 1 && y < box.bottom - 1).length;
        const crosses = (edge) => Array.from({ length: edge.getTotalLength() / 5 }, (_, i) => edge.getPointAtLength(5 * i))
            .some((point) => isInside(point.x + origin.left, point.y + origin.top));
        return [all(".edge").filter(crosses).length + boxes.filter((box) => isInside(box.left + 2, box.top + 2) > 1).length,
                [".edge", ".arrow", ".label"].map((kind) => all(kind).length - edges.length)]""",
    )
    assert answers == [[0, [0, 0, 0]]] * len(pages)


def test_no_line_starts_outside_its_pane_and_each_step_shows_its_change(pages, tmp_path):
    answers = ask(
        tmp_path,
        pages,
        """
        const faults = [];
        const checkLines = (pane) => all(`${pane} .text`).every((line) => rect(line).left < rect(one(pane)).left + rect(one(pane)).width / 2);
        for (const option of all("option").slice(1)) {
          press("ArrowRight");
          const first = one("#change .added, #change .removed"), pane = rect(one("#change"));
          const isShown = first && rect(first).top >= pane.top - 1 && rect(first).top < pane.bottom;
          if (!option.selected || !isShown || !checkLines("#change") || !within(one("#next"), document.body)) faults.push(option.text);
        }
        for (const box of all(".stage")) { box.click(); if (!checkLines("#details")) faults.push(box.id); }
        return faults""",
    )
    assert answers == [[]] * len(pages)


def test_a_stage_says_where_its_rows_go(look):
    flows, labels = look(
        page_of(TOP_COUNTRIES),
        """all(".stage").find((box) => box.title.includes("orders")).click();
        return [text("#flows"), all(".label").map((label) => label.textContent)]""",
    )
    assert re.search(r"Its rows go to stage \d, split by the hash of o.customer_id", flows)
    assert "About 20M rows" in flows
    assert "hash(o.customer_id)" in labels and "singleton" in labels


def test_the_words_that_changed_are_marked(look):
    marks = look(
        page_of("SELECT page FROM visits WHERE latency_ms > 40 + 2"),
        """stepTo("Simplify");
        return [".removed", ".added"].map((kind) => all(`${kind} mark`).map((mark) => mark.textContent).join(""))""",
    )
    assert marks == ["40 + 2", "42"]


def test_steps_that_are_left_out_are_counted(look):
    sql = " UNION ALL ".join(f"SELECT '{'x' * 400}' FROM visits WHERE millis > {n} + 1" for n in range(300))
    trace = tufa("explain", "--trace", *SHOP, "-", stdin=sql).stdout
    count = re.search(r"The diffs of the last (\d+) steps are left out", trace)[1]
    assert f"last {count} steps" in look(page_of(sql), 'return one("#left-out").checkVisibility() && text("#left-out")')


@pytest.mark.parametrize("width", [600, 390])
def test_a_narrow_window_stacks_the_panes(look, width):
    script = """return [all("section").map((pane) => rect(pane).width / document.body.clientWidth), document.documentElement.scrollWidth <= innerWidth]"""
    assert look(page_of(READ_THRICE), script, width=width) == [[1, 1, 1], True]


def test_an_unbounded_plan_leads_to_its_stage(tmp_path):
    pages = [page_of(TOP_COUNTRIES), page_of(TOP_COUNTRIES, "--set", "useApproximateFunction=true")]
    unbounded, bounded = ask(
        tmp_path,
        pages,
        """one("#warning button")?.click();
        return [one("#warning").checkVisibility(), one("[aria-pressed=true]").classList.contains("unbounded"), text("#details")]""",
    )
    assert unbounded[:2] == [True, True] and "COUNT(DISTINCT" in unbounded[2]
    assert bounded[:2] == [False, False]


def test_names_stay_text_in_their_boxes_and_in_order(look, tmp_path):
    names = ["</script><b>─ Join &lt;", "表" * 90, "שלום", "עולם"]
    (tmp_path / "t.sql").write_text("".join(f'CREATE TABLE "{name}" (x INT);' for name in names))
    sql = " UNION ALL ".join(f'SELECT x FROM "{name}"' for name in names[2:] + names[:2])
    markup, operators, lefts, fits, tables = look(
        page_of(sql, catalog=["--catalog", tmp_path / "t.sql"]),
        """return [all("b").length,
        text("#stage1 .operators"), all("#stage1 bdi").slice(0, 2).map((name) => rect(name).left),
        all(".stage > span").every((line) => within(line, line.parentElement)), text("#stage1 .tables")]""",
    )
    assert (markup, operators, fits) == (0, "Scan, UNION", True)
    assert lefts[0] < lefts[1] and names[0] in tables


def test_short_sql_starts_open(tmp_path):
    assert ask(tmp_path, [page_of(TOP_COUNTRIES), page_of(DEEP)], 'return one("#query").open') == [True, False]


def test_a_stored_runs_figures_stand_beside_the_estimates(look):
    actuals = ["--actuals", ROOT / "tests/formats/actuals-1.json"]
    page = page_of("SELECT day, COUNT(DISTINCT user_id) AS users FROM visits GROUP BY day", *actuals, catalog=SHOP[:2])
    assert look(page, 'return text("#stage2 .actual")') == "actual: 28 rows · 1.5 MiB"
    assert "another plan" in tufa("explain", "--format", "html", *SHOP, *actuals, "-e", "SELECT 1").stderr


@pytest.mark.parametrize("stages", ["[]", '[{"id": 0, "columns": ["a"], "rows": -5, "peakStateBytes": 0}]', "[{}]"])
def test_bad_figures_of_a_run_are_refused(stages, tmp_path):
    (tmp_path / "run.json").write_text(f'{{"version": 1, "stages": {stages}}}')
    done = tufa("explain", "--format", "html", "--actuals", tmp_path / "run.json", "-e", "SELECT 1 AS a")
    assert done.returncode == 2 and "run.json" in done.stderr
