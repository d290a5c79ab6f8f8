"""The command line, as a script or a person meets it."""

import json
import subprocess
import sys

import pytest
from harness import CATALOG, HERE, ROOT, TUFA, tufa

DISTINCT = "SELECT COUNT(DISTINCT a) FROM loose"


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def test_a_failed_query_leaves_the_others_running():
    done = tufa("plan", *CATALOG, "-", stdin="SELECT 1;\nSET x = ';';\n  SELECT z FROM loose; -- ;\nSELECT 2")
    first, second, third = lines_of(done.stdout)
    assert done.returncode == 1
    assert [second["error"][key] for key in ("code", "line", "column")] == ["UNKNOWN_COLUMN", 3, 10]
    assert first["version"] == third["version"] == 1
    assert "options" not in third


def test_text_errors_go_to_standard_error_with_a_caret():
    done = tufa("explain", *CATALOG, "-e", "SELECT citty FROM trips")
    assert done.stdout == ""
    assert done.stderr.splitlines()[1:] == ["SELECT citty FROM trips", "       ^^^^^", "hint: did you mean city?"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["plan", "--nope"], "--nope"),
        (["plan"], "no SQL"),
        (["plan", "missing.sql"], "missing.sql"),
        (["plan", "-e", "SELECT 1", "--catalog", "missing.sql"], "missing.sql"),
        (["plan", "-e", "SELECT 1", "--catalog", HERE / "layout.json"], "unknown table"),
        (["plan", "-e", "SELECT 1", "--set", "use.aproximate.function=true"], "use.approximate.function?"),
        (["rewrite", "-e", "SELECT 1", "--dialect", "cobol"], "cobol"),
    ],
)
def test_misuse_exits_with_2(words, cause):
    done = tufa(*words)
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n/* a; b */\n" + text.rstrip().rstrip(";"),
    ],
)
def test_files_as_people_save_them(tmp_path, save):
    files = [ROOT / "examples" / name for name in ("shop.sql", "shop.json", "top_countries.sql")]
    for file in files:
        (tmp_path / file.name).write_bytes(save(file.read_text()).encode())

    def plan(ddl, statistics, query):
        return tufa("plan", "--catalog", ddl, "--catalog", statistics, query).stdout

    assert plan(*(tmp_path / file.name for file in files)) == plan(*files) != ""


def test_utf16_is_named(tmp_path):
    wide = tmp_path / "wide.txt"
    wide.write_bytes("SELECT 1; SELECT 2;".encode("utf-16"))
    for words in ([wide], ["--catalog", wide, "-e", "SELECT 1"], ["--config", wide, "-e", "SELECT 1"]):
        assert tufa("explain", *words).stderr.count("UTF-16") == 1


def test_cluster_config_reloads_between_statements(tmp_path):
    config = tmp_path / "cluster.properties"
    config.write_text("helix.other.key=1\n")
    words = [TUFA, "plan", *CATALOG, "--cluster-config", config, "--query-log", tmp_path / "log", "--metrics", "-"]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:

        def is_approximate():
            process.stdin.write(DISTINCT + ";")
            process.stdin.flush()
            return json.loads(process.stdout.readline())["approximateFunctionApplied"]

        assert not is_approximate()
        config.write_text("pinot.broker.use.approximate.function=true\n")
        assert is_approximate()
        config.write_text("use.approximate.function=false\napproximate.function.distinct.count.params=treshold=1\n")
        assert is_approximate()
        config.write_text("use.approximate.function=false\n")
        assert not is_approximate()
        errors = process.communicate()[1]
    assert "treshold" in errors
    assert json.loads(errors.splitlines()[-1])["APPROXIMATE_FUNCTION_OVERRIDES"] == 2
    log = lines_of((tmp_path / "log").read_text())
    assert [record["approximateFunctionApplied"] for record in log] == [False, True, True, False]
    assert all(record["template"] == DISTINCT and record["planningMicros"] > 0 for record in log)
    summary = json.loads(tufa("normalize", "--summary", "--format", "json", tmp_path / "log").stdout)
    assert summary["expectedHitRate"] == 0.75


def test_set_is_stronger_than_a_config_file(tmp_path):
    (tmp_path / "c").write_text("use.approximate.function=true\nnumGroupsLimit: 7\n")
    plan = json.loads(
        tufa(
            "plan", *CATALOG, "--set", "use.approximate.function=false", "--config", tmp_path / "c", "-e", DISTINCT
        ).stdout
    )
    assert (plan["approximateFunctionApplied"], plan["memory"]["numGroupsLimit"]) == (False, 7)


def test_normalize_lists_literals_and_guards():
    sql = "select s from loose where a in (1, 2) and s = 'it''s' order by 1"
    answer = json.loads(tufa("normalize", "--format", "json", *CATALOG, "-e", sql).stdout)
    assert answer["template"] == "SELECT s FROM loose WHERE a IN (?i...) AND s = ?s ORDER BY ?i"
    assert answer["literals"] == [1, 2, "it's", 1]
    assert [guard["literal"] for guard in answer["guards"]] == [0, 3]
    assert "guarded: the select item at that position" in tufa("normalize", *CATALOG, "-e", sql).stdout


def test_summary_counts_real_hits_where_there_is_a_catalog():
    script = "".join(f"SELECT a, b FROM loose ORDER BY {position};" for position in (1, 2, 1)) + "SELECT 1"
    without, with_catalog = (
        json.loads(tufa("normalize", "--summary", "--format", "json", *flags, "-e", script).stdout)
        for flags in ([], CATALOG)
    )
    assert [row["count"] for row in without["templates"]] == [3, 1]
    assert (without["expectedHitRate"], with_catalog["expectedHitRate"]) == (0.5, 0.25)


def test_bench_reports_a_hit_only_where_there_can_be_one():
    script = "SELECT a FROM loose WHERE b = 1; SET usePlanCache = false; SELECT 1"
    cached, bypassed = lines_of(tufa("bench", "--format", "json", *CATALOG, "-e", script).stdout)
    assert (sorted(cached), sorted(bypassed)) == (
        ["freshMicros", "freshToMicros", "hitMicros", "hitRate", "hitToMicros", "respacedHitMicros", "steps"],
        ["freshMicros", "freshToMicros", "steps"],
    )
    assert list(cached["steps"])[:3] == ["SCAN", "PARSE", "BIND"]
    assert cached["steps"]["POST_LOGICAL"]["rules"].keys() == {"InsertExchanges"}


def test_golden_update_changes_only_expected_text(tmp_path):
    file = tmp_path / "mine.test"
    start = b"\xef\xbb\xbf# Mine.\r\nddl\r\nCREATE TABLE t (x INT)\r\n\r\nREWRITE\r\nSELECT x\r\n\r\nFROM t\r\n----\r\n"
    file.write_bytes(start + b"stale\r\n\r\n# Next.\r\nnormalize\r\nselect 1")
    failed = tufa("golden", tmp_path)
    assert failed.returncode == 1
    assert f"{file}:5" in failed.stdout and "- stale" in failed.stdout
    assert tufa("golden", "--update", file).returncode == tufa("golden", file).returncode == 0
    assert (
        file.read_bytes()
        == start + b'SELECT t1.x FROM "t" AS t1\r\n\r\n# Next.\r\nnormalize\r\nselect 1\r\n----\r\nSELECT ?i\r\n1\r\n'
    )


def test_every_rule_has_a_golden_where_it_fires_and_one_where_it_must_not():
    words = {word for file in (ROOT / "tests").rglob("*.test") for word in file.read_text().split()}
    rules = json.loads(tufa("rules", "--format", "json").stdout)
    assert {f"{key}={rule['name']}" for rule in rules for key in ("expect", "expect-not")} - words == set()


def test_an_unknown_engine_feature_is_a_bad_catalog(tmp_path):
    file = tmp_path / "features.json"
    file.write_text(json.dumps({"engineFeatures": ["rightJoins", "leftJoins"]}))
    done = tufa("plan", *CATALOG, "--catalog", file, "-e", "SELECT 1")
    assert (done.returncode, done.stdout) == (2, "")
    assert "unknown feature leftJoins" in done.stderr
    assert "knows rightJoins" in done.stderr


def test_the_generated_docs_are_current():
    assert subprocess.run([sys.executable, ROOT / "scripts" / "generate_docs.py", "--check", TUFA]).returncode == 0
