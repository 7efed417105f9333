"""Starting a peer, and taking turns with it."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks.results import Unavailable
from benchmarks.timing import Contender
from meshcore.arrays import Floats

_HERE = Path(__file__).parent

#: The peers that have taken part so far, as they name themselves.
versions: set[str] = set()


class Peer:
    def __init__(self, process: subprocess.Popen[str], folder: Path) -> None:
        self._process = process
        self._folder = folder

    def ask(self, call: str, **arguments: Any) -> Any:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps({"call": call, **arguments}), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            raise Unavailable(f"the peer stopped while asked to {call}")
        return json.loads(reply)

    def hand_over(self, array: Floats) -> str:
        """The path of a file that holds `array`'s bytes."""
        array.tofile(path := self._folder / "array")
        return str(path)

    def contender(self, name: str) -> Contender:
        """The peer times itself, so talking to it costs it nothing."""
        return lambda steps: [seconds for seconds, _ in self.ask("run", name=name, steps=[*steps])]


def three_js() -> AbstractContextManager[Peer]:
    if not shutil.which("node") or not (_HERE / "node_modules" / "three").is_dir():
        raise Unavailable("three.js needs Node, and `npm install --prefix benchmarks/peers`")
    return _started(["node", "--max-old-space-size=4096", str(_HERE / "three.mjs")])


def panda3d() -> AbstractContextManager[Peer]:
    if not find_spec("panda3d") or sys.platform != "linux":
        raise Unavailable('Panda3D needs Linux, and `pip install ".[bench]"`')
    return _started([sys.executable, "-m", "benchmarks.peers.panda"])


def cullproof(packages: Path = _HERE.parent.parent) -> AbstractContextManager[Peer]:
    """cullproof itself, imported from this folder."""
    return _started([sys.executable, "-m", "benchmarks.peers.cullproof", str(packages)])


@contextmanager
def _started(command: Sequence[str]) -> Iterator[Peer]:
    pipe, root = subprocess.PIPE, _HERE.parent.parent
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=root) as process,
    ):
        peer = Peer(process, Path(folder))
        if version := peer.ask("version"):
            versions.add(version)
        yield peer
