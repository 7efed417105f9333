"""What the web plug-ins cost, beside the work that their engines do anyway."""

import os
from collections.abc import Iterator
from pathlib import Path

from app.sample import sample_model_path
from benchmarks.peers.plugins import web_engine
from benchmarks.peers.process import Peer, versions
from benchmarks.results import Row
from benchmarks.timing import interleaved

TOPIC = "Plug-ins"

_CHARACTER_COUNT = 100


def three_js_plugin() -> Iterator[Row]:
    for name, path, clip in _characters():
        with web_engine("three") as peer:
            peer.ask("load_three", path=str(path), clip=clip, count=_CHARACTER_COUNT)
            yield from _rows(peer, "three.js", name, "skeleton.update", "computeBoundingSphere")


def babylon_plugin() -> Iterator[Row]:
    for name, path, clip in _characters():
        with web_engine("@babylonjs/core") as peer:
            versions.add(
                peer.ask("load_babylon", path=str(path), clip=clip, count=_CHARACTER_COUNT)
            )
            yield from _rows(peer, "Babylon.js", name, "skeleton.prepare", "refreshBoundingInfo")


def _characters() -> Iterator[tuple[str, Path, str]]:
    """Each is three meshes on one skeleton. The mannequin is in the corpus, if there is one."""
    yield "the fox, running", sample_model_path(), "dash"
    yield "the fox, with three morphs", sample_model_path(), "puff"
    mannequin = Path(os.environ.get("CULLPROOF_CORPUS", "")).resolve() / "models" / "Mannequiny.glb"
    if mannequin.is_file():
        yield "a mannequin, running", mannequin, "run_root.001"


def _rows(peer: Peer, engine: str, character: str, poses: str, bounds: str) -> Iterator[Row]:
    each_pass, posing = (
        seconds / _CHARACTER_COUNT
        for seconds in interleaved(peer.contender("pass"), peer.contender("stock_pose"))
    )
    work = f"{engine} plug-in, one pass: {character}"
    yield Row(work, each_pass, f"one `{poses}()`", posing, "cost", 2)
    ours, theirs = interleaved(peer.contender("first"), peer.contender("stock_first"), steps=3)
    yield Row(f"{engine} plug-in, start-up: {character}", ours, f"`{bounds}()`", theirs, "cost", 1)


BENCHMARKS = {"three-plugin": three_js_plugin, "babylon-plugin": babylon_plugin}
