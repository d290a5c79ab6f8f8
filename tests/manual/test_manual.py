"""Runs what the README and the manual show, and compares the output. TUFA_UPDATE_MANUAL=1 writes it into the pages.

In a `console` block, each line after $ is a command, followed by its output. A `cpp` block with a main function is a
program, and its output is in the next `output` block. A page's blocks run in order, in one shell and one new folder.
"""

import os
import re
import subprocess

import pytest
from harness import ROOT, TUFA

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
END = "\x1e"


def as_it_runs(text, folder):
    """The page with the output that its commands and programs give."""
    build = os.path.dirname(TUFA)
    (folder / "build").symlink_to(build)
    (folder / "examples").symlink_to(ROOT / "examples")
    commands = []
    for kind, body in BLOCK.findall(text):
        if kind == "console":
            commands += re.findall(r"^\$ (.*)", body, re.MULTILINE)
        elif kind == "cpp" and "int main()" in body:
            (folder / f"{len(commands)}.cpp").write_text(body)
            flags = f"-std=c++20 -Wall -Werror -I'{ROOT}/include' -Lbuild -ltufa -Wl,-rpath,'{build}'"
            commands.append(f"${{CXX:-c++}} {len(commands)}.cpp {flags} && ./a.out || exit")
    script = "".join(f"{command}\nprintf '{END}'\n" for command in commands)
    done = subprocess.run(
        ["bash", "-c", script], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    outputs = done.stdout.split(END)[:-1]
    assert len(outputs) == len(commands), done.stdout
    printed = []

    def filled(block):
        kind, body = block.groups()
        if kind == "console":
            body = "".join(line + outputs.pop(0) for line in re.findall(r"^\$ .*\n", body, re.MULTILINE))
        elif kind == "cpp" and "int main()" in body:
            printed.append(outputs.pop(0))
        elif kind == "output" and printed:
            body = printed.pop()
        return f"```{kind}\n{body}```"

    page = BLOCK.sub(filled, text)
    assert not printed, "a program needs an output block"
    return page


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda page: page.name
)
def test_a_page_shows_what_happens(page, tmp_path):
    actual = as_it_runs(page.read_text(), tmp_path)
    if os.environ.get("TUFA_UPDATE_MANUAL") == "1":
        page.write_text(actual)
    assert page.read_text() == actual


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    text = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", text):
        file, _, anchor = target.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


def test_every_link_leads_somewhere():
    broken = [
        (page.name, file.name, anchor)
        for page in PAGES
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_contents_list_every_page():
    contents = ROOT / "docs/README.md"
    assert set(PAGES) - {file for file, _ in links_of(contents)} == {ROOT / "README.md", contents}
