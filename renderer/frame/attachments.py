"""Objects that follow a leader: passing changes down to them, and placing them in the world."""

import numpy as np

from meshcore.arrays import Floats, Ints
from renderer.frame.boxes import object_boxes
from renderer.frame.world import Hiding, World
from renderer.scene.sources import Following
from renderer.scene.table import MOVED, POSED, SETTINGS, Table
from renderer.scene.table_columns import NO_SLOT
from renderer.storage.columns import chained
from renderer.storage.slots import grouped


def mark_followers(world: World) -> list[Ints]:
    """Mark those whose leaders changed. Returns every marked follower, leaders before theirs."""
    table = world.table
    if world.leader_stamp != table.leader_stamp:
        world.followers_by_depth = _followers_by_depth(table)
        world.leader_stamp = table.leader_stamp
    marked = []
    for followers in world.followers_by_depth:
        flags = table.dirty[table.leader[followers]]
        takes_pose = table.styles.takes_leaders_pose[table.style[followers]]
        table.mark(followers[flags != 0], MOVED)
        for flag, is_passed_on in ((SETTINGS, True), (POSED, takes_pose)):
            if len(reached := followers[(flags & flag != 0) & is_passed_on]):
                table.mark(reached, flag)
        marked.append(followers[table.dirty[followers] != 0])
    return marked


def place_followers(world: World, followers: Ints) -> None:
    """Their leaders must have been placed, posed and measured."""
    table, styles = world.table, world.table.styles
    style_ids = table.style[followers]
    for _, members in grouped(followers, styles.bounding_serial[style_ids]):
        following, leaders = (
            table.style_of(members.item(0)).bounding.following,
            table.leader[members],
        )
        assert following
        transforms = table.transform.take(members)
        if following.joint is not None:
            transforms = chained(transforms, _sockets(world, following, leaders))
        transforms = chained(transforms, world.transforms(leaders))
        world.follower_transform[members] = transforms.transpose(2, 0, 1)
        if following.share_bounds:
            world.own_box[members] = object_boxes(world, leaders).T
            shares_too = styles.shares_bounds[table.style[leaders]]
            world.box_carrier[members] = np.where(shares_too, world.box_carrier[leaders], leaders)

    if styles.hides_with_leader.is_used:
        hiders = followers[styles.hides_with_leader[style_ids] & ~table.hidden[followers]]
        is_leader_hidden = np.isin(
            world.hiding[table.leader[hiders]], (Hiding.HIDDEN, Hiding.WITH_LEADER)
        )
        world.hiding[hiders[is_leader_hidden]] = Hiding.WITH_LEADER


def _sockets(world: World, following: Following, leaders: Ints) -> Floats:
    """(4, 3, N or 1): from the joint that followers hang from into each leader's own space."""
    model = following.leader_asset.posed
    assert model
    position = model.rig.position[following.joint]
    return world.poses.map(following.leader_asset, leaders, lambda poses: poses.matrices[position])


def _followers_by_depth(table: Table) -> list[Ints]:
    waiting = np.flatnonzero((table.leader.values != NO_SLOT) & table.is_object.values)
    is_waiting = np.zeros(table.capacity, bool)
    is_waiting[waiting] = True
    levels = []
    while len(waiting):  # it ends, since the handles refuse cycles
        is_ready = ~is_waiting[table.leader[waiting]]
        levels.append(waiting[is_ready])
        is_waiting[levels[-1]] = False
        waiting = waiting[~is_ready]
    return levels
