"""The Python of the README and the manual. .ci/wheel puts those pages beside this file."""

import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["README.md", "python.md"])
def test_it_prints_what_the_page_says(page, capsys):
    text = Path(__file__).with_name(page).read_text()
    examples = re.findall(r"^```python\n(.*?)^```\n\n```output\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert len(examples) == text.count("```python\n") > 0
    names = {}
    for code, output in examples:
        exec(code, names)
        assert capsys.readouterr().out == output
