"""Playing clips that are kept in another file than the character."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import PurePath
from typing import TYPE_CHECKING

from meshcore.animation.clip import Clip, Track
from meshcore.errors import ModelError
from meshcore.model.node_matching import loose_name, match_nodes, skin_joints
from meshcore.model.origin import ForeignClip
from meshcore.model.scale_helpers import with_scale_helpers
from meshcore.model.track_spaces import TrackSpaces

if TYPE_CHECKING:
    from meshcore.model.model import Model

_MOST_NAMES_LISTED = 5


def with_clips(model: Model, other: Model, names: Mapping[str, str] | None = None) -> Model:
    """`model` with the clips of `other` after its own: see `Model.with_clips`."""
    if not isinstance(other, type(model)):
        raise TypeError(f"other must be a Model from load_model, not {type(other).__name__}")
    if not isinstance(names, Mapping | None):
        raise TypeError(f"names must be a dict of node names, not {type(names).__name__}")
    if not any(clip.tracks for clip in other.clips):
        raise ModelError(f"{other.name} has no clips that move anything")

    model, matches = with_scale_helpers(model, other, match_nodes(model, other, names or {}))
    added, warnings = _converted_clips(model, other, matches)
    if not added:
        animated = sorted({track.node for clip in other.clips for track in clip.tracks})
        joints = sorted(skin_joints(model))
        raise ModelError(
            f"no track of {other.name} matches a node of {model.name}. The clips move "
            f"{_listed([other.nodes[node].name for node in animated])}, but the model has "
            f"{_listed([model.nodes[node].name for node in joints or range(len(model.nodes))])}. "
            "If these are the same joints, pair them with names={clip's name: model's name}"
        )

    path = other.origin.path or other.name
    records = (ForeignClip(i, path, clip.name) for i, clip in enumerate(added, len(model.clips)))
    origin = replace(model.origin, foreign_clips=(*model.origin.foreign_clips, *records))
    return type(model)(
        model.name,
        model.nodes,
        model.parts,
        _with_distinct_names([*model.clips, *added], origin.foreign_clips),
        warnings=(*model.warnings, *warnings),
        faults=model.faults,
        origin=origin,
    )


def _converted_clips(
    model: Model, other: Model, matches: Mapping[int, int]
) -> tuple[list[Clip], list[str]]:
    """The clips of `other` that move something in `model`, and warnings of what is left out."""
    spaces = TrackSpaces(model, other, matches)
    clips, idle, unmatched = [], [], []
    for clip in other.clips:
        tracks: list[Track] = []
        for track in clip.tracks:
            node = other.nodes[track.node]
            if track.node not in matches:
                unmatched.append(node.name)
            elif track.channel != "weights":
                tracks.append(spaces.convert(track))
            else:
                target = matches[track.node]
                for name, found in _weight_tracks(track, other, model, target):
                    if found:
                        tracks.append(found)
                    else:
                        unmatched.append(f"{node.name}.{name}")
        if tracks:
            clips.append(replace(clip, tracks=tuple(tracks)))
        elif clip.tracks:
            idle.append(clip.name)

    warnings = []
    if unmatched:
        warnings.append(
            f"{other.name} has tracks that match nothing in this model, which are left out: "
            f"{_listed(unmatched)}."
        )
    if idle:
        warnings.append(f"{other.name} has clips that move nothing here: {_listed(idle)}.")
    return clips, warnings


def _weight_tracks(
    track: Track, other: Model, model: Model, node: int
) -> Iterator[tuple[str, Track | None]]:
    """Each morph target that `track` drives, and its track in the model if it has one there.

    Targets are matched by name where both files name them, and otherwise by their order.
    """
    theirs, ours = other.nodes[track.node].target_names, model.nodes[node].target_names
    is_named = _are_named(theirs) and _are_named(ours) and list(theirs) != list(ours)
    # Maya puts the deformer's name first: "blendShape1.smile".
    places = {loose_name(name.rpartition(".")[2]): i for i, name in enumerate(ours)}
    places |= {name: i for i, name in enumerate(ours)}
    for column in range(track.values.shape[-1]):
        source = track.first_target + column
        name = theirs[source] if source < len(theirs) else str(source)
        target: int | None = source if source < len(model.nodes[node].weights) else None
        if is_named:
            target = places.get(name, places.get(loose_name(name.rpartition(".")[2])))
        if target is None:
            yield name, None
        else:
            values = track.values[..., column : column + 1]
            yield name, replace(track, node=node, values=values, first_target=target)


def _are_named(targets: Sequence[str]) -> bool:
    return any(name != f"target_{index}" for index, name in enumerate(targets))


def _with_distinct_names(clips: list[Clip], foreign: Sequence[ForeignClip]) -> list[Clip]:
    """The model's own clips keep their names. Others that would share one take their file's."""
    indices = {record.index for record in foreign}
    taken = {clip.name for index, clip in enumerate(clips) if index not in indices}
    uses = Counter([*taken, *(record.name for record in foreign)])
    clips_per_file = Counter(path for path, _ in {(each.path, each.name) for each in foreign})
    taken |= {record.name for record in foreign if uses[record.name] == 1}
    for record in foreign:
        if uses[record.name] > 1:
            stem = PurePath(record.path).stem
            wanted = stem if clips_per_file[record.path] == 1 else f"{stem}/{record.name}"
            spellings = (wanted if n == 1 else f"{wanted} ({n})" for n in count(1))
            name = next(each for each in spellings if each not in taken)
            taken.add(name)
            clips[record.index] = replace(clips[record.index], name=name)
    return clips


def _listed(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _MOST_NAMES_LISTED
    shown = ", ".join(map(repr, distinct[:_MOST_NAMES_LISTED])) or "no nodes"
    return f"{shown} and {more:,} more" if more > 0 else shown
