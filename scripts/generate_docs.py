"""Writes the tables of docs/functions.md and docs/rules.md from the program. Usage: generate_docs.py [--check] TUFA"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

DOCS = Path(__file__).parent.parent / "docs"
MARK = "<!-- scripts/generate_docs.py writes what follows. -->\n"


def listing(program: str, command: str) -> Any:
    return json.loads(subprocess.run([program, command, "--format", "json"], capture_output=True, check=True).stdout)


def table(titles: list[str], rows: list[list[str]]) -> str:
    return "\n" + "".join(f"| {' | '.join(row)} |\n" for row in [titles, ["---"] * len(titles), *rows])


def function_tables(program: str) -> str:
    text = ""
    for kind in ("scalar", "aggregate", "window"):
        rows = [
            [", ".join(f"`{signature}`" for signature in function["signatures"]), ", ".join(function["aliases"])]
            + ([function.get("intermediate", "not split")] if kind == "aggregate" else [])
            for function in listing(program, "functions")
            if function["kind"] == kind
        ]
        titles = ["Call", "Also called"] + (["Intermediate format"] if kind == "aggregate" else [])
        text += f"\n## {kind.capitalize()} functions\n" + table(titles, rows)
    return text


def rule_table(program: str) -> str:
    rows = [
        [
            f"`{rule['name']}`" + ("" if rule["canBeSkipped"] else " (required)"),
            ", ".join(rule["phases"]),
            rule["summary"],
        ]
        for rule in listing(program, "rules")
    ]
    return table(["Rule", "Phases", "What it does"], rows)


def main() -> int:
    stale = False
    for name, generate in [("functions.md", function_tables), ("rules.md", rule_table)]:
        old = (DOCS / name).read_text(encoding="utf-8")
        new = old.split(MARK)[0] + MARK + generate(sys.argv[-1])
        if "--check" not in sys.argv:
            (DOCS / name).write_text(new, encoding="utf-8")
        elif new != old:
            print(f"docs/{name} is out of date: run scripts/generate_docs.py build/tufa")
            stale = True
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
