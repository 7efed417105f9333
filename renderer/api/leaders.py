"""Checking that one object may follow another, and letting go when a leader is removed."""

import numpy as np

from meshcore.arrays import Ints
from renderer.api.rows import Rows
from renderer.api.state import SceneState
from renderer.frame.prepare import prepare
from renderer.scene.sources import LIVE, Following, Leader
from renderer.scene.table import Restyling, Table
from renderer.scene.table_columns import NO_SLOT
from renderer.storage.columns import as_matrices
from renderer.storage.slots import grouped


def following(follower: Rows, source: Leader) -> tuple[Following, tuple[Ints, Ints]]:
    """The source that the follower's style gets, then its slots and the one that each follows."""
    table, leader = follower._table, source.leader
    if not isinstance(leader, Rows) or leader._state is not follower._state:
        raise ValueError("a leader must be an object or a crowd in the same scene")
    if leader._shape not in ((), follower._shape):
        raise ValueError("a crowd can lead only a crowd of the same size")
    slots = np.append(follower._member_slots, follower._slot)
    leaders = np.broadcast_to(leader._member_slots, len(slots) - 1)
    leaders = np.append(leaders, leader._slot)
    if np.isin(leaders, slots).any():
        raise ValueError("an object cannot be its own leader")
    above = leaders
    while len(above := np.setdiff1d(table.leader[above], NO_SLOT)):
        if np.isin(above, slots).any():
            raise ValueError("leaders cannot form a cycle: this leader already follows this object")
    joint = None if source.joint is None else leader._model.node_index(source.joint)
    options = bool(source.share_bounds), bool(source.hide_with_leader)
    return Following(leader._style.asset, joint, *options), (slots, leaders)


def leaders_of_new_instances(table: Table, shared: int, count: int) -> Ints | None:
    """For a crowd that grows to `count`: those that follow a crowd do so one to one."""
    if (leaders := table.crowds.get(int(table.leader[shared]))) is None:
        return None
    if len(leaders.slots) < count:
        raise ValueError(f"this crowd follows one of {len(leaders.slots)}: grow that one first")
    return leaders.slots[len(table.crowds[shared].slots) : count]


def orphaning(state: SceneState, removed: Ints) -> Restyling:
    """The followers of `removed` stay where they are, with live bounds."""
    table = state.table
    if not table.leader.is_used:
        return Restyling([])
    orphans = np.setdiff1d(np.isin(table.leader.values, removed).nonzero()[0], removed)
    if len(orphans) == 0:
        return Restyling([])
    groups = []
    for style_id, members in grouped(orphans, table.style[orphans]):
        old = table.styles[style_id]
        groups.append((members, table.styles.style(old.asset, old.appearance, LIVE)))
    placed = orphans[table.is_object[orphans]]
    transforms = as_matrices(prepare(state.world).world.transforms(placed))
    return Restyling(groups, (orphans, NO_SLOT), (placed, transforms))
