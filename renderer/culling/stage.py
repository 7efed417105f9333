"""The cull stage: hidden, then the frustum, then distance, then each part of a model."""

from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from meshcore import Frustum
from meshcore.arrays import Bools, Ints
from meshcore.geometry import boxes
from renderer.camera import Camera
from renderer.scene.posing import pose_block_size
from renderer.scene.recipes import Recipe
from renderer.scene.slots import blocks, grouped
from renderer.scene.world import World


class View:
    """What a scene is culled for."""

    __slots__ = ("camera", "uses_frustum", "viewport")

    def __init__(
        self, camera: Camera, viewport: tuple[int, int] | None, uses_frustum: bool = True
    ) -> None:
        self.camera = require_camera(camera)
        self.viewport = None if viewport is None else checked_size(viewport, "viewport")
        self.uses_frustum = uses_frustum

    def frustum(self, pixel_radius: float) -> Frustum:
        return self.camera.frustum_for_pixels(pixel_radius, self.viewport)


def require_camera(camera: object) -> Camera:
    if not isinstance(camera, Camera):
        raise TypeError(f"camera must be a Camera, not {type(camera).__name__}")
    return camera


def checked_size(size: tuple[int, int], name: str) -> tuple[int, int]:
    try:
        width, height = size
        if width >= 1 and height >= 1 and width == int(width) and height == int(height):
            return int(width), int(height)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name} must be (width, height) in whole pixels, 1 or more, not {size!r}")


@dataclass(slots=True)
class CullResult:
    view: View
    #: The table's clock and its number of objects, at the time of the cull.
    clock: int
    object_count: int
    #: What to draw, in no order.
    slots: Ints
    #: By recipe: the ascending slots that cross the edge of the view, and (parts, N) which of their
    #: parts are in it. Every part of any other object in `slots` is drawn.
    part_verdicts: dict[Recipe, tuple[Ints, Bools]]
    posed_count: int
    bounds_seconds: float
    cull_seconds: float

    def parts_drawn(self, recipe: Recipe, slots: Ints) -> Bools:
        """(parts, N), for `slots` that are drawn."""
        drawn = np.ones((len(recipe.asset.topologies), len(slots)), bool)
        if recipe in self.part_verdicts:
            tested, verdicts = self.part_verdicts[recipe]
            columns = np.minimum(tested.searchsorted(slots), len(tested) - 1)
            drawn &= verdicts[:, columns] | (tested[columns] != slots)
        return drawn


def cull(world: World, view: View) -> CullResult:
    start, poses_before = perf_counter(), world.poser.count
    world.refresh()
    refreshed = perf_counter()

    slots = _in_frustum(world, view) if view.uses_frustum else world.index.shown()
    slots, part_verdicts = _within_distance(world, view, slots), {}
    if view.uses_frustum and world.recipes.culls_parts.is_used:
        part_verdicts = _test_parts(world, view, slots)
        lost = [tested[~verdicts.any(axis=0)] for tested, verdicts in part_verdicts.values()]
        if any(map(len, lost)):
            slots = slots[~np.isin(slots, np.concatenate(lost))]
    return CullResult(
        view,
        world.table.clock,
        world.table.object_count,
        slots,
        part_verdicts,
        world.poser.count - poses_before,
        refreshed - start,
        perf_counter() - refreshed,
    )


def without_frustum(world: World, result: CullResult) -> CullResult:
    """What that cull would have kept without its frustum tests, from the very same snapshots."""
    slots = _within_distance(world, result.view, world.index.shown())
    return replace(result, slots=slots, part_verdicts={})


def _in_frustum(world: World, view: View) -> Ints:
    found = world.index.query(view.camera.frustum)
    sized = world.index.set_apart()
    if len(sized):
        radii = world.recipes.pixel_radius[world.table.recipe[sized]]
        for radius in np.unique(radii):
            group = sized[radii == radius]
            found = np.append(found, group[view.frustum(radius).touches(world.index.boxes(group))])
    return found


def _within_distance(world: World, view: View, slots: Ints) -> Ints:
    table = world.table
    if not (table.min_distance.is_used or table.max_distance.is_used):
        return slots
    nearest, farthest = boxes.distance_range(world.index.boxes(slots), view.camera.eye)
    is_out = (nearest > table.max_distance[slots]) | (farthest < table.min_distance[slots])
    return slots.compress(~is_out | table.never_distance_cull[slots])


def _test_parts(world: World, view: View, slots: Ints) -> dict[Recipe, tuple[Ints, Bools]]:
    """An object wholly in view needs no more tests, so only those on the edge are taken apart."""
    slots = slots[world.recipes.culls_parts[world.table.recipe[slots]]]
    slots = np.sort(slots[~view.camera.frustum.encloses(world.index.boxes(slots))])
    verdicts = {}
    for recipe_id, members in grouped(slots, world.table.recipe[slots]):
        recipe, columns = world.recipes[recipe_id], []
        for block in blocks(members, pose_block_size(recipe)):
            part_boxes = world.part_boxes(recipe, block)
            touches = np.empty((len(part_boxes), len(block)), bool)
            for radius in set(recipe.pixel_radii.tolist()):
                parts = recipe.pixel_radii == radius
                touches[parts] = view.frustum(radius).touches(part_boxes[parts])
            columns.append(touches)
        verdicts[recipe] = members, np.concatenate(columns, axis=1)
    return verdicts
