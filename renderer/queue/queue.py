"""Sorting instances into draw calls.

An instance's place in the order depends only on itself, the scene and the camera, never on which
others were culled. So culling cannot change which of two surfaces wins a pixel.
"""

from __future__ import annotations

from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from meshcore.arrays import Bools, Floats, Floats32, Ints
from renderer.camera import Camera, is_orthographic
from renderer.queue.instances import Instances
from renderer.queue.meshes import JOINED, Layout, MeshList
from renderer.queue.placing import Placed
from renderer.queue.states import DrawState
from renderer.storage.slots import are_equal, run_edges

_MIRRORED, _UNCLIPPED, _BACK_THEN_FRONT = 1, 2, 4  # the low bits of a batch's key
_FLAG_VALUES = 8
_CLEARANCE = 1.01  # the size at which a box is tested for that, to leave room for rounding
_NUMBER_OFFSET = 1 << 23  # as in instances.glsl


class Order(Enum):
    #: By state, then from near to far, so that the depth test saves shading what is covered.
    OPAQUE = auto()
    #: By `blend_order`, then from far to near, whatever that costs in draw calls.
    BLENDED = auto()
    #: By state alone, ignoring all that only changes colour. A mesh is drawn as its shell.
    OCCLUDERS = auto()
    #: By that state less winding, since both sides of a surface cast.
    SHADOW = auto()
    #: As given, for reading vertices back.
    UNSORTED = auto()


class Batch(NamedTuple):
    """Draw calls between which no state changes."""

    state: DrawState
    layout: Layout
    is_mirrored: bool
    #: Whether it joins single-sided meshes that no plane of the view cuts: see mesh.vert.
    is_unclipped: bool
    #: Whether each instance is drawn twice, so that its near side blends over its far side.
    is_back_then_front: bool
    #: Each call's mesh or `JOINED`, its first instance, and the one after its last.
    draws: list[tuple[int, int, int]]


class Queue(NamedTuple):
    batches: list[Batch]
    meshes: MeshList
    #: (N,): each instance's mesh, in drawing order.
    mesh_ids: Ints
    #: (N, 4 to 8, 4), as `instances.glsl` describes.
    texels: Floats32
    pose_texels: Floats32 | None
    #: (4, 3, N): the float64 matrices that `texels` holds relative to the eye.
    transforms: Floats
    #: (3,): the point of the world that `texels` are relative to.
    eye: Floats
    #: Whether any draw is `JOINED`.
    has_joined: bool
    #: Whether a mesh that has a shell is drawn as that.
    draws_shells: bool

    def triangles_so_far(self) -> Ints:
        """(N,): how many have been drawn after each instance."""
        counts: Ints = self.meshes.triangle_count.values.take(self.mesh_ids)
        if self.draws_shells:
            counts -= self.meshes.detail_count[self.mesh_ids]
        return counts.cumsum()


def build_queue(
    instances: Instances,
    camera: Camera,
    order: Order,
    *,
    with_ids: bool = False,
    eye: Floats | None = None,
) -> Queue | None:
    """None if there is nothing to draw. Positions are relative to `eye`, or to the camera's."""
    if len(instances.slots) == 0:
        return None
    placed = Placed(instances, camera, needs_centers=order is Order.BLENDED)
    records, rows = instances.records, placed.instances.rows
    meshes, mesh_ids = records.meshes, records.mesh[rows]
    is_depth_only = order is Order.OCCLUDERS or order is Order.SHADOW
    state_ids = (records.depth_state if is_depth_only else records.state)[rows]

    # One key per draw call, made of the batch's key and the mesh.
    batch_keys = state_ids * np.int64(_FLAG_VALUES * len(meshes.layouts))
    if len(meshes.layouts) > 1:
        batch_keys += _FLAG_VALUES * meshes.layout_ranks[meshes.layout[mesh_ids]]
    drawn_as = meshes.drawn_as[mesh_ids]
    if order is Order.BLENDED and not with_ids:  # passes with ids test depth, so need no order
        # A card of two triangles cannot cover itself. A joined draw cannot repeat its instances.
        is_twice = records.orders_sides[rows] & (meshes.triangle_count[mesh_ids] > 2)
        batch_keys += _BACK_THEN_FRONT * is_twice
        drawn_as = np.where(is_twice, mesh_ids, drawn_as)
    has_joined = drawn_as.item(drawn_as.argmin()) == JOINED
    if records.is_single_sided.is_used and order is not Order.SHADOW:
        is_single_sided = records.is_single_sided[rows]
        batch_keys += placed.are_mirrored() & is_single_sided
        if has_joined and order is not Order.BLENDED:
            is_joined = is_single_sided & (drawn_as == JOINED)
            batch_keys += _UNCLIPPED * (is_joined & _are_unclipped(placed.instances, camera))
    draw_keys = batch_keys * (meshes.capacity + 1) + drawn_as
    is_one_draw = are_equal(draw_keys)
    sequence = _sequence(placed, None if is_one_draw else draw_keys, camera, order)

    edges = [0, len(rows)] if is_one_draw else run_edges(draw_keys[sequence])
    leads = sequence[:1] if is_one_draw else sequence[edges[:-1]]
    draws = list(zip(drawn_as[leads].tolist(), edges, edges[1:], strict=False))
    batches = []
    for first, stop in [(0, 1)] if is_one_draw else pairwise(run_edges(batch_keys[leads])):
        lead = leads.item(first)
        layout = meshes.layouts[meshes.layout.values.item(mesh_ids.item(lead))]
        state, key = records.states[state_ids.item(lead)], batch_keys.item(lead)
        switches = bool(key & _MIRRORED), bool(key & _UNCLIPPED), bool(key & _BACK_THEN_FRONT)
        batches.append(Batch(state, layout, *switches, draws[first:stop]))

    eye = camera.eye if eye is None else eye
    texels = _texels(placed, eye, with_ids).take(sequence, axis=0)
    pose_texels = np.concatenate(placed.pose_texels) if placed.pose_texels else None
    transforms = placed.transforms[..., sequence if order is Order.UNSORTED else slice(0)]
    flags = has_joined, order is Order.OCCLUDERS
    return Queue(batches, meshes, mesh_ids[sequence], texels, pose_texels, transforms, eye, *flags)


def instance_numbers(queue: Queue, instance: int) -> list[int]:
    """The slot, piece, first pose texel and copy of one instance of a queue built `with_ids`."""
    return [number - _NUMBER_OFFSET for number in queue.texels[instance, 4].view(np.int32).tolist()]


def _sequence(placed: Placed, draw_keys: Ints | None, camera: Camera, order: Order) -> Ints:
    """Every sort is stable, so ties stay in the order of slots and parts. No keys: one draw."""
    count = len(placed.instances.slots)
    if order is Order.UNSORTED or count == 1:
        return np.arange(count)
    if order is Order.OCCLUDERS or order is Order.SHADOW:
        return np.arange(count) if draw_keys is None else draw_keys.argsort(kind="stable")
    if placed.centers is not None:
        matrices = placed.transforms
        centers = (placed.centers[:, None] * matrices[:3]).sum(axis=0) + matrices[3]
        nearness, blend_order = -_depths(centers, camera), placed.instances.frame.table.blend_order
        if blend_order.is_used:
            return np.lexsort((nearness, blend_order.take(placed.instances.slots)))
        return nearness.argsort(kind="stable")
    instances = placed.instances
    depths = _depths(instances.frame.world.index.rows[:3].take(instances.slots, axis=1), camera)
    # A positive float's top 16 bits sort as it does, to within 1%, which is enough here.
    coarse = np.minimum(np.maximum(depths, 1e-30), 1e30).astype(np.float32).view(np.uint32) >> 16
    if draw_keys is None:
        return coarse.astype(np.uint16).argsort(kind="stable")
    return (draw_keys << 16 | coarse).argsort(kind="stable")


def _are_unclipped(instances: Instances, camera: Camera) -> Bools | bool:
    """Never in an orthographic view, where surfaces often tie in depth and must keep one order."""
    if is_orthographic(camera):
        return False
    boxes = instances.frame.boxes(instances.slots)
    boxes[3:] *= -_CLEARANCE  # which makes each plane test the corner farthest outside it
    return camera.frustum.touches(boxes)


def _depths(points: Floats, camera: Camera) -> Floats:
    """Not by a matrix product, whose rounding could depend on how many points there are."""
    terms = (camera.eye[:, None] - points) * camera.view[:3, 2:3]
    depths: Floats = terms[0] + terms[1] + terms[2]
    return depths


def _texels(placed: Placed, eye: Floats, with_ids: bool) -> Floats32:
    frame, records, slots, pieces, rows = placed.instances
    has_factors = records.has_factors.is_used and records.has_factors[rows].any()
    has_numbers = with_ids or placed.first_texels is not None
    has_instance_ids = records.reads_instance_id.is_used and records.reads_instance_id[rows].any()
    width = 8 if has_instance_ids else 7 if has_factors else 5 if has_numbers else 4
    texels = np.zeros((len(rows), width, 4), np.float32)
    texels[:, :3, :3] = placed.transforms[:3].transpose(2, 1, 0)
    texels[:, :3, 3] = placed.transforms[3].T - eye  # in float64, before anything is rounded

    colors = records.color.take(rows) if records.color.is_used else records.color.default
    texels[:, 3] = colors
    if records.meshes.has_colors.is_used and records.has_no_material.is_used:
        texels[records.has_no_material[rows] & records.meshes.has_colors[records.mesh[rows]], 3] = 1
    if frame.table.tint.is_used:
        texels[:, 3, :3] *= frame.table.tint.take(slots)

    if has_numbers:
        # Offset so that, read as floats on the way, they are normal numbers and never flushed.
        numbers = texels[:, 4].view(np.int32)
        numbers[:, 0], numbers[:, 1] = slots, pieces
        if placed.first_texels is not None:
            numbers[:, 2] = placed.first_texels
        if placed.copies is not None:
            numbers[:, 3] = placed.copies
        numbers += _NUMBER_OFFSET
    if has_factors:
        texels[:, 5:7] = records.factors.take(rows)
    if has_instance_ids:
        readers = records.reads_instance_id[rows].nonzero()[0]
        ids = frame.table.instance_ids(slots[readers])
        if placed.copies is not None:
            ids = ids * records.copy_count[rows[readers]] + placed.copies[readers]
        texels.view(np.int32)[readers, 7, 0] = ids + _NUMBER_OFFSET
    return texels
