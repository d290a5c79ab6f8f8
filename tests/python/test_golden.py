"""Golden files under pytest."""

pytest_plugins = ["pytester"]

CONFTEST = """
import tufa
def pytest_tufa_planner(path):
    return tufa.Planner(tufa.Catalog("CREATE TABLE t (a INT)"))
"""
BLOCKS = "explain phase=PRUNE\nSELECT a FROM t WHERE a > 1 + 1\n----\nstale\n\nexplain expect-not=OrderJoins\nSELECT a FROM t\n"


def test_each_block_is_a_test_and_can_be_updated(pytester):
    pytester.makeconftest(CONFTEST)
    pytester.makeini("[pytest]\ntufa_golden_files = *.golden")
    file = pytester.path / "plans.golden"
    file.write_text(BLOCKS)
    stale = pytester.runpytest_subprocess()
    stale.assert_outcomes(passed=1, failed=1)
    stale.stdout.fnmatch_lines(["*Filter a > 2*"])
    pytester.runpytest_subprocess("--tufa-update").assert_outcomes(passed=2)
    assert "stale" not in file.read_text()
    pytester.runpytest_subprocess().assert_outcomes(passed=2)


def test_files_of_other_tools_are_left_alone(pytester):
    (pytester.path / "other.test").write_text("not tufa's")
    pytester.runpytest_subprocess().assert_outcomes()
    pytester.runpytest_subprocess("other.test").assert_outcomes(errors=1)
