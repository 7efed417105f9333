"""Updating and editing meshes, against the cost of copying them, and casting rays at them."""

from collections.abc import Iterator

import numpy as np

from benchmarks.forms import form_rows, in_each_form
from benchmarks.results import Row, require_same_work
from benchmarks.scenery import mesh_data
from benchmarks.timing import interleaved, timed
from benchmarks.workloads import Work, editing, updating
from meshcore import DynamicMesh
from meshcore.arrays import Floats32, Ints
from meshcore.geometry.rays import TriangleHit, nearest_hit
from meshcore.mesh.raycasting import raycast_snapshot

TOPIC = "Meshes"

_SIZES = {"100": 100, "100k": 100_000, "1M": 1_000_000}
#: The most that a full update may cost, in plain copies.
_TARGETS: dict[str, dict[str, float]] = {
    "100": {"numba": 8},
    "100k": {"numpy": 3, "numba": 1.8},
    "1M": {"numpy": 3, "numba": 3},
}
_TERRAIN_SIDE = 709  # vertices, for just over a million triangles
_RAY_DIRECTION = np.array([0.3, -1, 0.2])


def updates() -> Iterator[Row]:
    for name, size in _SIZES.items():
        for work, is_full in (("Full update", True), ("Positions only", False)):
            rivals = *in_each_form(updating(size, is_full)), timed(_copying(size, is_full))
            *ours, copy = interleaved(*rivals, steps=30 if size < 1_000_000 else 8)
            targets = _TARGETS[name] if is_full else {}
            yield from form_rows(
                f"{work}, {name} vertices", ours, "a plain copy", copy, "cost", **targets
            )


def edits() -> Iterator[Row]:
    works = editing(1_000_000), editing(10_000_000), updating(1_000_000, with_indices=False)
    small, large, full = interleaved(*map(timed, works))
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


def _copying(size: int, with_indices: bool) -> Work:
    arrays = mesh_data(size)[: 1 + with_indices]
    kept: list[object] = []

    def copy(_: int) -> int:
        kept[:] = [array.copy() for array in arrays]  # held until the next, as a snapshot is
        return size

    return copy


BENCHMARKS = {"updates": updates, "edits": edits, "mesh-rays": mesh_rays}
