"""The depth-only pass before the picture: draw a few large occluders, and cull what they hide.

It has a target of its own, with the picture's size and samples, so the picture and the order of its
draws are untouched.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from meshcore.arrays import Ints
from renderer.camera import Camera
from renderer.culling.cull import Culled
from renderer.culling.footprints import DepthPyramid
from renderer.culling.occlusion import OcclusionTest
from renderer.gpu.depth_targets import DepthTarget, TileTarget
from renderer.gpu.device import Device, Size
from renderer.gpu.painter import Counters, camera_output
from renderer.queue.instances import Instances
from renderer.queue.queue import Order, build_queue
from renderer.storage.slots import NO_SLOTS, is_among

# The bounds on the set of occluders. Areas are those of their rectangles, in whole pictures.
_MOST_OCCLUDERS = 256
_LEAST_AREA = 0.004
_MOST_AREA = 10.0
_MOST_TRIANGLES = 12_000  # or, if that is more, the share below of the triangles in view
_SHARE_OF_TRIANGLES = 0.02
# How much less an object counts as an occluder if it was itself hidden in the last frame.
_HIDDEN_BEFORE = 0.01
_TILES_ACROSS = 128


class Raster(NamedTuple):
    """Where a picture's samples are."""

    size: Size
    viewport: tuple[int, int, int, int]
    samples: int


def raster_of(device: Device, into: Any, size: Size) -> Raster | None:
    """For the renderer's own picture, or a framebuffer of the caller's.

    None for a window's own framebuffer, whose samples no texture is sure to match.
    """
    if into is None:
        return Raster(size, (0, 0, *size), device.samples)
    is_window = not (into.color_attachments or into.depth_attachment)
    return None if is_window else Raster(into.size, into.viewport, into.samples)


@dataclass
class _LastFrame:
    """Only a hint for choosing occluders. No depth is ever carried from one frame to the next."""

    occluded: Ints

    def release(self) -> None:
        pass


def cull_occluded(
    device: Device, culled: Culled, kept: Instances, raster: Raster, counters: Counters
) -> tuple[Instances, int]:
    """Takes the occluded out of `culled`. Returns what is left of `kept`, and how many went."""
    last = device.painter.resources.get(kept.records, "occlusion", lambda: _LastFrame(NO_SLOTS))
    test = OcclusionTest(culled)
    occluders = _choose_occluders(kept, test, raster, last.occluded)
    if len(occluders.slots):
        test.set_depth(_draw_depth(device, occluders, culled.view.camera, raster, counters))
    culled.apply(test)
    culled.lost_parts = np.union1d(culled.lost_parts, test.lost_parts)
    last.occluded = test.occluded
    is_hidden = is_among(kept.slots, test.occluded) | is_among(kept.keys, test.lost_parts)
    return kept.subset(~is_hidden), len(test.occluded)


def _choose_occluders(
    kept: Instances, test: OcclusionTest, raster: Raster, hidden_before: Ints
) -> Instances:
    """Large and cheap ones. Any choice gives the same picture; a good one only hides more."""
    frame, records, slots, _, rows = kept
    meshes, mesh_ids = records.meshes, records.mesh[rows]
    areas = test.areas(kept.keys) / (raster.viewport[2] * raster.viewport[3])
    triangles = meshes.index_count[mesh_ids] // 3 * records.copy_count[rows]
    budget = max(_MOST_TRIANGLES, _SHARE_OF_TRIANGLES * triangles.sum())
    is_solid = meshes.is_triangles[mesh_ids] & ~(records.is_masked[rows] | records.is_blended[rows])
    candidates = (is_solid & (areas >= _LEAST_AREA) & (triangles <= budget)).nonzero()[0]
    if frame.world.source.is_used:
        # One with unsafe bounds might itself be culled, and leave a hole where it hid others.
        sources = frame.world.source[slots[candidates]].tolist()
        candidates = candidates[[source is None or source.is_safe for source in sources]]

    worth = (
        areas[candidates]
        / np.sqrt(triangles[candidates] + 1)
        * np.where(is_among(slots[candidates], hidden_before), _HIDDEN_BEFORE, 1)
    )
    best = candidates[(-worth).argsort(kind="stable")[:_MOST_OCCLUDERS]]
    fits = (triangles[best].cumsum() <= budget) & (areas[best].cumsum() <= _MOST_AREA)
    return kept.subset(np.sort(best[fits]))


def _draw_depth(
    device: Device, occluders: Instances, camera: Camera, raster: Raster, counters: Counters
) -> DepthPyramid:
    ctx, (size, viewport, samples) = device.ctx, raster
    depth = device.target(f"occluders {samples}", size, lambda: DepthTarget(ctx, size, samples))
    framebuffer: Any = depth.framebuffer
    framebuffer.viewport = viewport
    with device.bound(framebuffer):
        framebuffer.clear()
        queue = build_queue(occluders, camera, Order.DEPTH_ONLY)
        device.painter.paint(queue, camera_output(camera, viewport[2:], "DEPTH_ONLY"), counters)

    side = -(-max(viewport[2:]) // _TILES_ACROSS)
    tile_counts = -(-viewport[2] // side), -(-viewport[3] // side)
    program = device.painter.programs.get("farthest_depth", frozenset({f"SAMPLES {samples}"}))
    tiles = device.target(
        f"tiles {samples}", tile_counts, lambda: TileTarget(ctx, tile_counts, program)
    )
    # The part of the viewport that lies within the framebuffer.
    low, high = np.maximum(viewport[:2], 0), np.minimum(np.add(viewport[:2], viewport[2:]), size)
    limits = (*low.tolist(), *(high - 1).tolist())
    program.set({"u_origin": viewport[:2], "u_limits": limits, "u_tile_side": side})
    if not samples:
        depth.texture.compare_func = ""
    depth.texture.use(0)
    with device.bound(tiles.framebuffer):
        return DepthPyramid(tiles.fill_and_read(), side)
