"""Tries examples/helix_watch.py against a real ZooKeeper on loopback. Needs Debian's zookeeper package, and kazoo."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from kazoo.client import KazooClient

ROOT = Path(__file__).parent.parent
NODE = "/Shop/CONFIGS/CLUSTER/Shop"


def wait_until(what: str, holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 20
    while not holds():
        if time.monotonic() > deadline:
            raise SystemExit(f"timed out: {what}")
        time.sleep(0.05)
    print(f"ok: {what}")


def start(stack: ExitStack, *words: object) -> subprocess.Popen[str]:
    process = subprocess.Popen(list(map(str, words)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    stack.enter_context(process)
    stack.callback(process.terminate)
    return process


def start_zookeeper(stack: ExitStack, folder: Path) -> str:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    (folder / "zoo.cfg").write_text(
        f"dataDir={folder}\nclientPortAddress=127.0.0.1\nclientPort={port}\nadmin.enableServer=false\n"
    )
    server = "org.apache.zookeeper.server.ZooKeeperServerMain"
    start(stack, "java", "-cp", "/usr/share/java/zookeeper.jar", server, folder / "zoo.cfg")
    return f"127.0.0.1:{port}"


def main() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        hosts = start_zookeeper(stack, folder)
        client = KazooClient(hosts=hosts)
        client.start(timeout=60)
        stack.callback(client.stop)
        client.ensure_path(NODE)
        config = folder / "cluster.properties"
        start(stack, sys.executable, ROOT / "examples/helix_watch.py", hosts, "Shop", config)

        def publish(switch: str, params: str) -> None:
            fields = {
                "allowParticipantAutoJoin": "true",
                "pinot.broker.use.approximate.function": switch,
                "pinot.broker.approximate.function.distinct.count.params": params,
            }
            client.set(
                NODE, json.dumps({"id": "Shop", "simpleFields": fields, "mapFields": {}, "listFields": {}}).encode()
            )
            wait_until(f"the file has {params}", lambda: config.exists() and params in config.read_text())

        publish("false", "threshold=10")
        tufa = start(
            stack, ROOT / "build/tufa", "plan", "--catalog", ROOT / "examples/shop.sql", "--cluster-config", config, "-"
        )

        def thresholds() -> list[int]:
            assert tufa.stdin and tufa.stdout
            print("SELECT COUNT(DISTINCT user_id) FROM visits;", file=tufa.stdin, flush=True)
            return [call["threshold"] for call in json.loads(tufa.stdout.readline()).get("approximations", [])]

        wait_until("the count is exact", lambda: thresholds() == [])
        publish("true", "threshold=500")
        wait_until("the count is approximate", lambda: thresholds() == [500])
        publish("true", "treshold=7")
        wait_until("a typo changes nothing", lambda: thresholds() == [500])
        publish("false", "threshold=20")
        wait_until("the count is exact again", lambda: thresholds() == [])


if __name__ == "__main__":
    main()
