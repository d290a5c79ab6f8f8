"""A write that fails is an error, and an update loses no text."""

import os
import resource
import subprocess
from xml.etree import ElementTree

import pytest
from harness import ROOT, TUFA, tufa

QUERY = ["-e", "SELECT 1"]
STALE = "normalize\nSELECT 1\n----\nstale\n"
COMMANDS = [
    *([command, *QUERY] for command in ("explain", "plan", "normalize", "bench")),
    *([command, "--format", form] for command in ("rules", "functions", "sketches") for form in ("text", "json")),
    ["rewrite", "--dialect", "duckdb", *QUERY],
    ["diff", "--other-set", "numGroupsLimit=5", *QUERY],
    ["normalize", "--summary", *QUERY],
    ["plan", "-e", "SELECT nope"],
    ["golden", ROOT / "tests" / "golden" / "formats.test"],
    ["shell"],
    ["--help"],
    ["--version"],
]


def redirected(redirection, *words, **options):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", TUFA, *words]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300, **options)


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: " ".join(map(str, words[:3])))
def test_lost_output_is_an_error(tmp_path, words, redirection):
    done = redirected(redirection, *words, env=os.environ | {"HOME": str(tmp_path)})
    assert done.returncode == 2
    assert "IO_ERROR: cannot write the output" in done.stderr


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_lost_meters_and_log_lines_are_an_error(redirection):
    statuses = [
        redirected(redirection, "plan", *QUERY, *flags).returncode
        for flags in ([], ["--metrics"], ["--query-log", "-"])
    ]
    assert statuses == [0, 2, 2]


@pytest.mark.parametrize("sql", ["SELECT 1", "SELECT nope"])
def test_a_full_query_log_is_an_error(sql):
    done = tufa("plan", "-e", sql, "--query-log", "/dev/full")
    assert (done.returncode, len(done.stdout.splitlines())) == (2, 1)
    assert "cannot write /dev/full: No space left" in done.stderr


@pytest.mark.parametrize(
    ("redirection", "sql"), [(">&-", "SELECT 1"), ("2>&-", "SELECT nope"), ("<&- >&-", "SELECT 1")]
)
def test_the_query_log_does_not_stand_in_for_a_closed_stream(tmp_path, redirection, sql):
    done = redirected(redirection, "explain", "-e", sql, "--query-log", tmp_path / "log")
    assert done.returncode == 2
    assert [line[:12] for line in (tmp_path / "log").read_text().splitlines()] == ['{"template":']


@pytest.mark.parametrize("words", [["plan", "-"], ["shell"]])
def test_closed_input_is_not_empty_input(words):
    done = redirected("<&-", *words)
    assert done.returncode == 2
    assert "cannot read" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--update"]])
@pytest.mark.parametrize(
    "rest",
    [
        "# Next.\nnormalize\nSELECT 2\n----\nSELECT ?i\n2\n",
        "-- A note.\n",
        "explain expect-not=OrderJoins\nSELECT 2\n",
        "set approximate.function.percentile.params=threshold=5;\n",
        "ddl\nCREATE TABLE t (x INT)\n",
        "----\n",
    ],
)
def test_expected_text_that_runs_on_is_refused(tmp_path, rest, flags):
    file = tmp_path / "mine.test"
    file.write_text(STALE + rest)
    done = tufa("golden", *flags, file)
    assert (done.returncode, file.read_text()) == (2, STALE + rest)
    assert f"{file}:5:1: SYNTAX_ERROR" in done.stdout


def test_output_that_reads_as_a_block_still_updates(tmp_path):
    file = tmp_path / "mine.test"
    file.write_text("plan\nEXPLAIN SELECT nope\n----\nstale\nEXPLAIN SELECT nope\n")
    assert tufa("golden", "--update", file).returncode == tufa("golden", file).returncode == 0


def test_a_failed_update_leaves_the_folder_as_it_was(tmp_path):
    file = tmp_path / "mine.test"
    file.write_text(STALE)
    done = redirected(
        "", "golden", "--update", file, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
    )
    assert (done.returncode, list(tmp_path.iterdir()), file.read_text()) == (2, [file], STALE)
    assert f"cannot write {file}: File too large" in done.stdout


def test_an_update_keeps_links_and_permissions(tmp_path):
    file, link = tmp_path / ("x" * 250 + ".test"), tmp_path / "link"
    file.write_text(STALE)
    file.chmod(0o640)
    link.symlink_to(file)
    assert tufa("golden", "--update", link).returncode == 0
    assert (link.is_symlink(), file.stat().st_mode & 0o777, "stale" in file.read_text()) == (True, 0o640, False)


def test_junit_is_well_formed_for_any_bytes(tmp_path):
    odd = bytes(byte for byte in range(1, 256) if byte not in b"\r\n/") + "\ufffe\uffff é]]>".encode() + b"\xed\xa0\x80"
    file = tmp_path / os.fsdecode(b'a\xff\x01<"&.test')
    file.write_bytes(STALE.encode() + b"x\0" + odd + b"\xe2\x82\n")
    done = subprocess.run([TUFA, "golden", file, "--junit", tmp_path / "out.xml"], capture_output=True)
    case = ElementTree.parse(tmp_path / "out.xml").find("testcase")
    assert done.returncode == 1
    assert case.get("file").endswith('a\ufffd?<"&.test')
    assert "?? é]]>" in case.find("failure").text


def test_a_full_junit_file_is_an_error(tmp_path):
    (tmp_path / "mine.test").write_text(STALE)
    done = tufa("golden", tmp_path, "--junit", "/dev/full")
    assert (done.returncode, "0 passed, 1 failed" in done.stdout) == (2, True)
    assert "cannot write /dev/full: No space left" in done.stderr
