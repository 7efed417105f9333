"""The first stage of a frame: pin meshes, pose models, and bring every world box up to date."""

from time import perf_counter

import numpy as np

from meshcore.arrays import Ints
from renderer.frame.attachments import mark_followers, place_followers
from renderer.frame.boxes import measure_poses, write_world_boxes
from renderer.frame.frame import Frame
from renderer.frame.world import Hiding, World
from renderer.scene.table import POSED, SETTINGS, Table
from renderer.storage.slots import as_run


def prepare(world: World) -> Frame:
    """Only objects that edits have marked are visited."""
    start, poses_before = perf_counter(), world.poses.count
    world.table.settle()
    if world.table.changes:
        _refresh(world)
    return Frame(world, world.poses.count - poses_before, perf_counter() - start)


def _refresh(world: World) -> None:
    """The marks are cleared last, so whatever an interruption cuts short is done again."""
    table = world.table
    if world.capacity < table.capacity:
        world.grow(table.capacity)
    followers_by_depth = mark_followers(world) if table.leader.is_used else []
    slots = table.dirty.values.astype(bool).nonzero()[0]
    world.history.save(slots, world.capacity, world.tested_rows)

    if has_settings := table.changes & SETTINGS:
        _copy_settings(world, reset := _marked(table, slots, SETTINGS))
    if table.changes & POSED and table.styles.is_posed.is_used:
        measure_poses(world, _to_pose(table, slots))
    for followers in followers_by_depth:
        place_followers(world, followers)
    write_world_boxes(world, slots)

    run = as_run(slots)
    world.index.moved(run)
    if has_settings:
        _file_in_index(world, as_run(reset))
    world.refreshed[run] = table.tick()
    table.mark_clean(run)


def _marked(table: Table, slots: Ints, flag: int) -> Ints:
    return slots if table.changes == flag else slots[table.dirty[slots] & flag != 0]


def _to_pose(table: Table, slots: Ints) -> Ints:
    if table.changes == POSED:  # only playing a clip marks nothing else, and that needs a model
        return slots
    posed = _marked(table, slots, POSED)
    chosen: Ints = posed[table.is_object[posed] & table.styles.is_posed[table.style[posed]]]
    return chosen


def _copy_settings(world: World, slots: Ints) -> None:
    table, styles, run = world.table, world.table.styles, as_run(slots)
    if table.hidden.is_used or styles.is_all_hidden.is_used:
        by_parts = Hiding.EVERY_PART * styles.is_all_hidden[table.style[run]]
        world.hiding[run] = np.where(table.hidden[run], Hiding.HIDDEN, by_parts)
    if table.min_distance.is_used or table.max_distance.is_used:
        is_exempt = table.never_distance_cull[run]
        world.min_distance[run] = np.where(is_exempt, 0.0, table.min_distance[run])
        world.max_distance[run] = np.where(is_exempt, np.inf, table.max_distance[run])
    if styles.source.is_used:
        world.source[run] = styles.source[table.style[run]]
    if styles.hidden_pieces.is_used:
        world.hidden_pieces[run] = styles.hidden_pieces[table.style[run]]
    if world.level_choice.is_used:
        world.level_choice.reset(slots[table.born[slots] > world.refreshed[slots]])


def _file_in_index(world: World, slots: slice | Ints) -> None:
    """Lines and points stay out of the BVH, since each needs a frustum widened by its own size."""
    table = world.table
    is_present = table.is_object[slots] & (world.hiding[slots] == Hiding.SHOWN)
    world.index.set_states(slots, is_present, table.styles.pixel_radius[table.style[slots]] > 0)
