"""Streams a million queries through one tufa process, and prints its resident memory along the way."""

import subprocess
from pathlib import Path

from instructions import CATALOG, HERE

ROUNDS = 10
QUERIES = 1_000_000


def main() -> None:
    script = (HERE / "queries.sql").read_bytes()
    words = [str(HERE.parent / "build/tufa"), "plan", *CATALOG, "-"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as tufa:
        assert tufa.stdin is not None
        for done in range(1, ROUNDS + 1):
            tufa.stdin.write(script * (QUERIES // ROUNDS // script.count(b";") + 1))
            status = Path(f"/proc/{tufa.pid}/status").read_text()
            print(f"{done * QUERIES // ROUNDS:8} queries: {status.split('VmRSS:')[1].split()[0]} kB")


if __name__ == "__main__":
    main()
