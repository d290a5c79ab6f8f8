"""Writes the lists of functions and rules in docs/ and share/ from the program. Usage: generate_docs.py [--check] TUFA"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
MARK = re.compile(r"scripts/generate_docs.py writes what follows.*\n")
# Those that a standard extension lacks for some types.
OPERATORS = ["PLUS", "MINUS", "TIMES", "DIVIDE", "MODULO", "NEGATE", "CONCATENATE", "LIKE", "ILIKE", "ITEM"]
IMPLEMENTATION = """
      - args:
          - {name: result, type: any1}
          - {name: operand, value: any}
        variadic: {min: 0, parameterConsistency: INCONSISTENT}
        nullability: DECLARED_OUTPUT
        return: any1?
"""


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
            f"`{rule['name']}`"
            + ("" if rule["canBeSkipped"] else " (required)")
            + (" (pass)" if rule["isPass"] else ""),
            ", ".join(rule["phases"]),
            rule["summary"],
        ]
        for rule in listing(program, "rules")
    ]
    return table(["Rule", "Phases", "What it does"], rows)


def substrait_functions(program: str) -> str:
    text = ""
    for kind in ("scalar", "aggregate", "window"):
        names = [function["name"] for function in listing(program, "functions") if function["kind"] == kind]
        first, *others = sorted({name.lower() for name in names + (OPERATORS if kind == "scalar" else [])})
        text += f"{kind}_functions:\n  - name: {first}\n    impls: &{kind}{IMPLEMENTATION}"
        text += "        decomposable: MANY\n        intermediate: any\n" if kind == "aggregate" else ""
        text += "".join(f"  - {{name: {name}, impls: *{kind}}}\n" for name in others)
    return text


def main() -> int:
    stale = False
    for name, generate in [
        ("docs/functions.md", function_tables),
        ("docs/rules.md", rule_table),
        ("share/substrait/tufa.yaml", substrait_functions),
    ]:
        old = (ROOT / name).read_text(encoding="utf-8")
        new = old[: next(MARK.finditer(old)).end()] + generate(sys.argv[-1])
        if "--check" not in sys.argv:
            (ROOT / name).write_text(new, encoding="utf-8")
        elif new != old:
            print(f"{name} is out of date: run scripts/generate_docs.py build/tufa")
            stale = True
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
