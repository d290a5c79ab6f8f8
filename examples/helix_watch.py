"""Keeps a file for `tufa --cluster-config` in step with a Helix cluster's config in ZooKeeper. Needs kazoo.

Usage: helix_watch.py HOST:PORT CLUSTER FILE
"""

import gzip
import json
import sys
import threading
import zlib
from pathlib import Path

from kazoo.client import KazooClient


def as_properties(node: bytes) -> str:
    """Helix stores a ZNRecord, with the cluster's settings in its simpleFields. It compresses a large one."""

    def escaped(text: object) -> str:
        return " ".join(str(text).replace("\\", "\\\\").splitlines())

    fields = json.loads(gzip.decompress(node) if node.startswith(b"\x1f\x8b") else node)["simpleFields"]
    return "".join(f"{escaped(key)}={escaped(value)}\n" for key, value in sorted(fields.items()))


def main() -> None:
    hosts, cluster, file = sys.argv[1:]

    def on_change(node: bytes | None, _stat: object) -> None:
        try:
            text = as_properties(node or b"")
        except (ValueError, KeyError, TypeError, AttributeError, OSError, EOFError, zlib.error) as error:
            print(f"keeping the last config; the node is missing or unreadable: {error}", file=sys.stderr)
            return
        # A rename, so that tufa never reads half a file.
        draft = Path(file + ".new")
        draft.write_text(text, encoding="utf-8")
        draft.replace(file)

    client = KazooClient(hosts=hosts)
    client.start()
    client.DataWatch(f"/{cluster}/CONFIGS/CLUSTER/{cluster}", on_change)
    threading.Event().wait()


if __name__ == "__main__":
    main()
