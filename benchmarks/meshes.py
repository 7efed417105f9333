"""Updating and editing meshes, against the cost of copying them, and casting rays at them."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from benchmarks.results import Row, Unavailable, require_same_work
from benchmarks.scenery import mesh_data
from benchmarks.timing import Contender, interleaved, timed
from meshcore import DynamicMesh, kernels
from meshcore.arrays import Floats32, Ints
from meshcore.geometry.rays import TriangleHit, nearest_hit
from meshcore.mesh.raycasting import raycast_snapshot

_SIZES = {"100": 100, "100k": 100_000, "1M": 1_000_000}
#: The most that a full update may cost, in plain copies.
_TARGETS: dict[str, dict[str, float]] = {
    "NumPy": {"100k": 3, "1M": 3},
    "Numba": {"100": 8, "100k": 1.8, "1M": 3},
}
_TERRAIN_SIDE = 709  # vertices, for just over a million triangles
_RAY_DIRECTION = np.array([0.3, -1, 0.2])


def updates() -> Iterator[Row]:
    with kernels.using("numpy"):
        rows = list(_updates("NumPy"))
    yield from rows
    if kernels.compile_kernels() != "numba":
        raise Unavailable("its Numba rows need the `fast` extra, and CULLPROOF_KERNELS unset")
    yield from _updates("Numba")


def _updates(form: str) -> Iterator[Row]:
    seconds = {}
    for name, size in _SIZES.items():
        work, target = f"{name} vertices, {form}", _TARGETS[form].get(name)
        ours, copy = seconds[name] = interleaved(*_update_and_copy(size, with_indices=True))
        yield Row(f"Full update, {work}", ours, "a plain copy", copy, "cost", target)
        ours, copy = interleaved(*_update_and_copy(size, with_indices=False))
        yield Row(f"Positions only, {work}", ours, "a plain copy", copy, "cost")
    ours, copy = np.divide(seconds["1M"], seconds["100k"])
    work = f"Growth of update time, 100k to 1M, {form}"
    yield Row(work, ours, "a plain copy's, or 10x", max(copy, 10), "cost", 1.2, "x")


def edits() -> Iterator[Row]:
    update, _ = _update_and_copy(1_000_000, with_indices=False)
    small, large, full = interleaved(_edit(1_000_000), _edit(10_000_000), update)
    yield Row("Edit 1,000 vertices of 1M", small, "a positions update", full, "speed-up", 10)
    yield Row("Edit 1,000 vertices of 10M", large, "the same at 1M", small, "cost", 3)


def mesh_rays() -> Iterator[Row]:
    vertices, indices = terrain(_TERRAIN_SIDE)
    still, changing = DynamicMesh(vertices, indices), DynamicMesh(vertices, indices)
    flat = still.active.indices
    origins = np.random.default_rng(0).uniform((0, 50, 0), (600, 60, 600), (97, 3))

    def cast(mesh: DynamicMesh, step: int) -> TriangleHit | None:
        return raycast_snapshot(mesh.active, origins[step % 97], _RAY_DIRECTION)

    def test_all(step: int) -> TriangleHit | None:
        return nearest_hit(vertices, flat, origins[step % 97], _RAY_DIRECTION)

    def after_an_update(steps: range) -> list[float]:
        seconds = []
        for step in steps:
            changing.update(vertices)
            seconds += timed(lambda step: cast(changing, step))(range(step, step + 1))
        return seconds

    distances = [hit.distance for hit in (cast(still, 0), test_all(0)) if hit]
    require_same_work("the distances", distances[0], distances[1], 0)
    contenders = timed(lambda step: cast(still, step)), after_an_update, timed(test_all)
    again, once, every = interleaved(*contenders, turns=6, steps=12)
    rival = "testing every triangle"
    yield Row("Another ray at a still mesh, 1M triangles", again, rival, every, "speed-up", 50)
    yield Row("One ray at a mesh that changes each frame", once, rival, every, "cost", 1.5)


def terrain(side: int) -> tuple[Floats32, Ints]:
    x, z = np.meshgrid(np.arange(side), np.arange(side))
    heights = 5 * np.sin(x / 23) * np.cos(z / 17)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1, None]
    indices: Ints = corners + np.array([0, side, 1, 1, side, side + 1])
    return np.stack((x, heights, z), -1, dtype=np.float32).reshape(-1, 3), indices.ravel()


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


BENCHMARKS = {"updates": updates, "edits": edits, "mesh-rays": mesh_rays}
