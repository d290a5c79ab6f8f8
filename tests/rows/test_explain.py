"""Explaining, for a person: the terminal, pictures and the shell."""

import os
import pty
import re
import select
import subprocess
from xml.etree import ElementTree

import pytest
from harness import CATALOG, ROOT, TUFA, tufa

JOIN = "SELECT k.s, COUNT(DISTINCT l.b) FROM loose l, keyed k WHERE l.a = k.a AND k.b > 1 GROUP BY k.s"
HOSTILE = '</script><b>\\"&lt;'
QUOTED = '"' + HOSTILE.replace('"', '""') + '"'


class Terminal:
    def __init__(self, *words, **environment):
        self.ours, theirs = pty.openpty()
        environment = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | environment
        self.process = subprocess.Popen([TUFA, *words], stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
        os.close(theirs)

    def until(self, wanted):
        seen = b""
        while not re.search(wanted.encode(), seen, re.DOTALL):
            assert select.select([self.ours], [], [], 30)[0], seen
            seen += os.read(self.ours, 4096)
        return seen.decode()

    def type(self, keys, wanted):
        os.write(self.ours, keys.encode())
        return self.until(wanted)


def explain(*flags, sql=JOIN):
    done = tufa("explain", *CATALOG, *flags, "-e", sql)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_colour_is_for_terminals_that_want_it():
    words = ["explain", "-e", "SELECT 1"]
    assert "\x1b[" in Terminal(*words).until("Memory")
    assert "\x1b[" not in Terminal(*words, NO_COLOR="1").until("Memory") + tufa(*words).stdout


def test_long_lines_are_cut_but_keep_their_estimate():
    tree = [line for line in explain("--width", "50", "--estimates").splitlines() if "─" in line]
    assert max(map(len, tree)) == 50
    assert any("…" in line for line in tree)
    assert all(re.search(r" rows\)( cost \S+)?$", line) for line in tree)
    assert "(~700 rows)" in explain("--estimates")


def test_trace_shows_each_firing_as_a_diff():
    trace = explain("--trace")
    assert re.search(
        r"Rule FilterIntoJoin in FILTER_PUSHDOWN, [\d.]+ µs\n(  .*\n)*- .*Filter.*\n- .*Join CROSS\n\+ .*Join INNER",
        trace,
    )
    assert trace.endswith(explain())


def test_why_not_gives_the_reason():
    assert "RemoveNeedlessDistinct declined in PRUNE: the input may have equal rows" in explain(
        "--why-not", "removeneedlessdistinct", sql="SELECT DISTINCT a FROM loose"
    )
    assert "no part of the plan" in explain("--why-not", "FilterBelowWindow")
    assert tufa("explain", "--why-not", "Nope", "-e", "SELECT 1").returncode == 2


def test_explain_plan_for_works_as_typed():
    assert explain(sql=f"explain plan including all attributes for {JOIN}") == explain()


def test_diff_compares_settings_and_catalogs():
    assert re.search(
        r"^\+ .*SMARTHLL",
        tufa("diff", *CATALOG, "--other-set", "use.approximate.function=true", "-e", JOIN).stdout,
        re.MULTILINE,
    )
    assert re.search(
        r"^\+ .*Exchange",
        tufa("diff", *CATALOG, "--other-catalog", CATALOG[1], "-e", "SELECT * FROM copied").stdout,
        re.MULTILINE,
    )
    assert tufa("diff", *CATALOG, "-e", JOIN).stdout == "The plans are the same.\n"


@pytest.fixture
def hostile(tmp_path):
    (tmp_path / "t.sql").write_text(f"CREATE TABLE {QUOTED} (x INT)")
    return ["--catalog", tmp_path / "t.sql", "-e", f"SELECT x, COUNT(*) FROM {QUOTED} WHERE x > 1 + 1 GROUP BY x"]


def test_dot_keeps_names_inside_their_strings(hostile):
    dot = tufa("explain", "--format", "dot", *hostile).stdout
    outside_strings = re.sub(r'"(\\.|[^"\\])*"', "", dot)
    assert "script" in dot and "script" not in outside_strings
    assert "stage2 -> stage1" in outside_strings


def test_the_shell_completes_and_remembers(tmp_path):
    shell = Terminal(HOME=str(tmp_path), NO_COLOR="1")
    shell.until("tufa> ")
    shell.type(f".load {ROOT}/examples/shop.sql\r", "\n.*tufa> ")
    shell.type("SELECT v.late\t\r", r"\.\.\. ")
    assert "Scan visits AS v [latency_ms]" in shell.type("FROM vis\t v;\r", "Memory.*tufa> ")
    shell.type("SELECT 7 AS lucky;\r", "Memory.*tufa> ")
    os.write(shell.ours, b"\x04")
    assert shell.process.wait(timeout=30) == 0
    again = Terminal(HOME=str(tmp_path), NO_COLOR="1")
    again.until("tufa> ")
    assert "lucky := 7" in again.type("\x10\r", "Memory.*tufa> ")
    os.write(again.ours, b".quit\r")
    assert again.process.wait(timeout=30) == 0


def test_golden_filters_and_writes_junit(tmp_path):
    (tmp_path / "a.test").write_text(
        "normalize\nSELECT a\n----\nSELECT a\n\nnormalize\nSELECT 1 < 2\n----\nwrong & <stale>\n"
    )
    assert tufa("golden", tmp_path, "--filter", "SELECT a").stdout == "1 passed, 0 failed\n"
    assert tufa("golden", tmp_path, "--junit", tmp_path / "out.xml").returncode == 1
    suite = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert "- wrong & <stale>" in suite[1].find("failure").text
