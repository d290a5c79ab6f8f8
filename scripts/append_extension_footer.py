"""Appends to a shared library what makes it an extension of DuckDB, unsigned. Usage: append_footer.py VERSION FILE"""

import platform
import sys
from pathlib import Path

SYSTEMS = {"Linux": "linux", "Darwin": "osx"}
PROCESSORS = {"x86_64": "amd64", "aarch64": "arm64", "arm64": "arm64"}
C_API = "v1.2.0"
FIELD_BYTES = 32
SIGNATURE_BYTES = 256


def main() -> None:
    version, file = sys.argv[1:]
    target = f"{SYSTEMS[platform.system()]}_{PROCESSORS[platform.machine()]}"
    fields = ["", "", "", "C_STRUCT", version, C_API, target, "4"]
    with Path(file).open("ab") as library:
        library.write(b"".join(field.encode().ljust(FIELD_BYTES, b"\0") for field in fields) + bytes(SIGNATURE_BYTES))


if __name__ == "__main__":
    main()
