"""Starting the peer that runs the web plug-ins."""

import shutil
from contextlib import AbstractContextManager
from pathlib import Path

from benchmarks.peers.process import Peer, _started
from benchmarks.results import Unavailable

_HERE = Path(__file__).parent


def web_engine(package: str) -> AbstractContextManager[Peer]:
    """A peer that can load the engine in the npm package `package`."""
    if not shutil.which("node") or not (_HERE / "node_modules" / package).is_dir():
        raise Unavailable(f"{package} needs Node, and `npm install --prefix benchmarks/peers`")
    return _started(["node", str(_HERE / "plugins.mjs")])
