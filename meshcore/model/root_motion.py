"""Root motion: how far a clip carries a character, and the same clip with that travel removed.

The *root* is the highest node on the way down to the body that any clip moves: an armature, a root
bone or the hips. Its *travel* is how far it is from where the clip began, in model space. Turning
is not travel, and stays in the pose.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from meshcore.animation.clip import Clip, Track
from meshcore.arrays import Floats, frozen

if TYPE_CHECKING:
    from meshcore.model.model import Model

_SAMPLES_PER_SECOND = 120
_MOST_SAMPLES = 20_000


def travelling_node(model: Model) -> int | None:
    """The root, or None if no clip moves the body as a whole."""
    moved = {
        track.node
        for clip in model.clips
        for track in clip.tracks
        if track.channel == "translation" and _varies(track)
    }
    body = _body_nodes(model)
    carried = Counter(node for joint in body for node in model.rig.ancestry(joint))
    trunk = [node for node in moved if 2 * carried[node] > len(body)]
    return min(trunk, key=lambda node: model.rig.depths[node], default=None)


def travel(model: Model, clip: int, root: int, times: Floats, *, vertical: bool) -> Floats:
    """(N, 3): the root's travel at each of N times within a clip."""
    places = model.poses(clip, np.append(times, 0.0)).node_matrices([root])[:, 0, 3, :3]
    moves: Floats = (places[:-1] - places[-1]) * (1, vertical, 1)
    return moves


def without_travel(model: Model, index: int, root: int, *, vertical: bool) -> Clip:
    """A clip in which one node's translation cancels the root's travel."""
    clip, carrier = model.clips[index], _carrier(model, root)
    chain = model.rig.ancestry(root)
    moving = [
        track
        for track in {(track.node, track.channel): track for track in clip.tracks}.values()
        if track.node in chain
        and (track.node != root or track.channel == "translation")
        and track.channel != "weights"
        and _varies(track)
    ]
    if not moving:
        return clip
    if len(moving) == 1 and moving[0].channel == "translation":
        track = _cancelling_keys(model, index, moving[0], carrier, vertical)
    else:
        track = _cancelling_samples(model, index, moving, root, carrier, vertical)
    kept = [each for each in clip.tracks if (each.node, each.channel) != (carrier, "translation")]
    return replace(clip, tracks=(*kept, track))


def _cancelling_keys(model: Model, clip: int, track: Track, carrier: int, vertical: bool) -> Track:
    """Exact: when one translation is all that moves, the travel is a linear map of its keys."""
    start = np.zeros(1)
    state = model.poses(clip, start).state[:, 0]
    into_model = _parent_axes(model, clip, track.node, start)[0] * (1, vertical, 1)
    into_carrier = into_model @ np.linalg.pinv(_parent_axes(model, clip, carrier, start)[0])
    is_value = np.array([[0], [1], [0]]) if track.interpolation == "CUBICSPLINE" else 1
    moves = track.values - is_value * state[model.rig.rows(track.node, "translation")]
    values = is_value * state[model.rig.rows(carrier, "translation")] - moves @ into_carrier
    if carrier == track.node:
        values += moves
    return replace(track, node=carrier, values=frozen(values))


def _cancelling_samples(
    model: Model, clip: int, moving: list[Track], root: int, carrier: int, vertical: bool
) -> Track:
    """Under a parent that itself turns or grows, no keys are exact, so the travel is sampled."""
    duration = model.clips[clip].duration
    steps = np.linspace(0, duration, min(int(duration * _SAMPLES_PER_SECOND), _MOST_SAMPLES) + 2)
    keys = np.concatenate([track.times for track in moving])
    just_before = np.nextafter(keys, -np.inf)  # so that a jump stays a jump
    times = np.unique(np.concatenate((steps, keys, just_before)).clip(0, duration))
    moves = travel(model, clip, root, times, vertical=vertical)
    local = moves[:, None] @ np.linalg.pinv(_parent_axes(model, clip, carrier, times))
    own = model.poses(clip, times).state[model.rig.rows(carrier, "translation")].T
    return Track(carrier, "translation", "LINEAR", frozen(times), frozen(own - local[:, 0]))


def _parent_axes(model: Model, clip: int, node: int, times: Floats) -> Floats:
    """(N, 3, 3): from the space of a node's translation into model space."""
    if (parent := model.nodes[node].parent) is None:
        return np.broadcast_to(np.eye(3), (len(times), 3, 3))
    return model.poses(clip, times).node_matrices([parent])[:, 0, :3, :3]


def _carrier(model: Model, root: int) -> int:
    """The root, or the nearest node above it that also carries joints beside it, such as feet."""
    body = _body_nodes(model)
    carried = Counter(node for joint in body for node in model.rig.ancestry(joint))
    return max(model.rig.ancestry(root), key=lambda node: carried[node])


def _body_nodes(model: Model) -> set[int]:
    """The nodes that the character's parts hang from. Beside a skin, scenery is left out."""
    joints = {joint for part in model.parts if part.skin for joint in part.skin.joints.tolist()}
    parts = [
        part
        for part in model.parts
        if part.skin or not joints or not joints.isdisjoint(model.rig.ancestry(part.node))
    ]
    return {node for part in parts for node in part.binding_nodes.tolist()}


def _varies(track: Track) -> bool:
    """Whether a track changes by more than an exporter's rounding."""
    is_spline = track.interpolation == "CUBICSPLINE"
    keys = track.values[:, 1] if is_spline else track.values
    if is_spline and track.values[:, ::2].any():
        return True
    return bool(np.ptp(keys, axis=0).max() > 1e-6 * np.abs(keys).max())
