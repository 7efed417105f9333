"""Updating and editing meshes, against the cost of copying them."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from benchmarks.results import Row
from benchmarks.scenery import mesh_data
from benchmarks.timing import Contender, interleaved, timed
from meshcore import DynamicMesh


def updates() -> Iterator[Row]:
    seconds = {}
    for name, size in (("100k", 100_000), ("1M", 1_000_000)):
        ours, copy = seconds[name] = interleaved(*_update_and_copy(size, with_indices=True))
        yield Row(f"Full update, {name} vertices", ours, "a plain copy", copy, "cost", 3)
        ours, copy = interleaved(*_update_and_copy(size, with_indices=False))
        yield Row(f"Positions only, {name} vertices", ours, "a plain copy", copy, "cost")
    ours, copy = np.divide(seconds["1M"], seconds["100k"])
    work = "Growth of update time, 100k to 1M"
    yield Row(work, ours, "a plain copy's, or 10x", max(copy, 10), "cost", 1.2, "x")


def edits() -> Iterator[Row]:
    update, _ = _update_and_copy(1_000_000, with_indices=False)
    small, large, full = interleaved(_edit(1_000_000), _edit(10_000_000), update)
    yield Row("Edit 1,000 vertices of 1M", small, "a positions update", full, "speed-up", 10)
    yield Row("Edit 1,000 vertices of 10M", large, "the same at 1M", small, "cost", 3)


def _update_and_copy(size: int, with_indices: bool) -> tuple[Contender, Contender]:
    vertices, indices = mesh_data(size)
    mesh = DynamicMesh(vertices, indices)
    arrays = (vertices, indices) if with_indices else (vertices,)
    kept: list[object] = []

    def copy(_: int) -> None:
        kept[:] = [array.copy() for array in arrays]  # held until the next, as a snapshot is

    return timed(lambda _: mesh.update(*arrays)), timed(copy)


def _edit(size: int) -> Contender:
    rng, revisions = np.random.default_rng(0), count(1)
    mesh = DynamicMesh(rng.random((size, 3), np.float32), [0, 1, 2])
    rows, firsts = rng.random((1000, 3), np.float32), rng.integers(size - 1000, size=997).tolist()

    def edit(step: int) -> None:
        if not (result := mesh.try_update_range(next(revisions), firsts[step % 997], rows)):
            raise RuntimeError(f"the edit was refused: {result}")

    return timed(edit)


BENCHMARKS = {"updates": updates, "edits": edits}
