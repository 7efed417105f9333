"""Preparing a clip for one rig: which rows of a state it drives, and along which curves."""

import numpy as np

from meshcore.animation import curves
from meshcore.animation.clip import Clip, Track
from meshcore.animation.rig import Rig
from meshcore.arrays import Floats, Ints
from meshcore.kernels.quaternions import normalize_quaternions
from meshcore.kernels.rig_tables import ClipCurves, Curve


def clip_curves(clip: Clip, rig: Rig) -> ClipCurves:
    """Tracks that never change go into the base state, and equal key times are shared."""
    base, moving = rig.rest.copy(), []
    timelines: dict[bytes, int] = {}
    for track, rows, pieces in _effective_curves(clip, rig):
        if _is_constant(track, pieces):
            base[rows, 0] = pieces[:4, 0] if curves.is_arc(track) else pieces[0, ..., 0]
        else:
            times = track.times.astype(np.float64).tobytes()
            moving.append(Curve(rows, timelines.setdefault(times, len(timelines)), pieces))
    normalize_quaternions(rig.rotations(base))
    return ClipCurves(base, [np.frombuffer(times) for times in timelines], moving)


def _effective_curves(clip: Clip, rig: Rig) -> list[tuple[Track, Ints, Floats]]:
    """Each curve's track, state rows and pieces. Of two tracks on the same row, the later wins.

    A track of morph weights becomes one curve per target, so it can be overridden in part.
    """
    found: dict[int, tuple[Track, Ints, Floats]] = {}
    for track in clip.tracks:
        rows = rig.rows(track.node, track.channel)
        _check_shape(track, len(rows))
        pieces = (
            curves.arc_pieces(track) if curves.is_arc(track) else curves.polynomial_pieces(track)
        )
        if track.channel == "weights":
            for column in range(pieces.shape[1]):
                row = rows[track.first_target + column, None]
                found[int(row[0])] = track, row, pieces[:, column, None]
        else:
            found[int(rows[0])] = track, rows, pieces
    return list(found.values())


def _check_shape(track: Track, width: int) -> None:
    """Readers check files. This catches a track built in code, before compiled code trusts it."""
    keys = (len(track.times), 3) if track.interpolation == "CUBICSPLINE" else (len(track.times),)
    widths = range(width - track.first_target + 1) if track.channel == "weights" else [width]
    if not keys[0] or track.values.shape[:-1] != keys or track.values.shape[-1] not in widths:
        raise ValueError(
            f"the {track.channel} track of node {track.node} has {keys[0]} keys of {width} "
            f"numbers, but its values have shape {track.values.shape}"
        )


def _is_constant(track: Track, pieces: Floats) -> bool:
    """Exporters key every channel of every joint, though most of them never change."""
    if curves.is_arc(track):
        return bool((pieces[:4] == pieces[:4, :1]).all())
    return bool((pieces[0] == pieces[0, :, :1]).all() and not pieces[1:].any())
