"""The stages of reading an FBX file, in order."""

from collections.abc import Iterator

import numpy as np

from meshcore.animation.clip import Channel, Clip, Track
from meshcore.animation.rig import Node
from meshcore.arrays import Floats, frozen
from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.fbx import records
from meshcore.formats.fbx.framing import whole_file
from meshcore.formats.fbx.parts import Parts
from meshcore.formats.fbx.process import extract_scene, ufbx_folder
from meshcore.formats.messages import counted, located, quoted
from meshcore.formats.source import Source
from meshcore.model.model import Model
from meshcore.model.origin import Origin, helper_name, numbered_name

_CHANNELS: dict[str, Channel] = {each: each for each in ("translation", "rotation", "scale")}
#: Of the flaws that ufbx passes over, those that lose something that the file was meant to hold.
_LOSSES = frozenset(
    {
        "BAD_BASE64_CONTENT",
        "DUPLICATE_OBJECT_ID",
        "MISSING_GEOMETRY_DATA",
        "MISSING_POLYGON_MAPPING",
        "TRUNCATED_ARRAY",
        "UNSUPPORTED_VERSION",
    }
)


def read(data: bytes, source: Source) -> Model:
    folder = ufbx_folder()
    scene = extract_scene(whole_file(data, source), folder, source.budget)
    if not scene["nodes"]:
        raise ModelError("there are no nodes in this FBX file")
    limits.NODES.check(len(scene["nodes"]))
    _warn_of_losses(scene, source)

    placed = Parts(scene, [_node(each, index) for index, each in enumerate(scene["nodes"])], source)
    clips = []
    for index, stack in enumerate(scene["stacks"]):
        name = stack["name"] or f"animation_{index}"
        with located(f"the clip {quoted(name)}"):
            clips.append(Clip(name, stack["duration"], tuple(_tracks(stack, placed, source))))
    placed.warn_of_moved_skins(clips)
    if not placed.parts:
        source.warn("The scene has nothing to draw.")
    origin = Origin(
        "fbx",
        str(source.path),
        metres_per_unit=scene["metres_per_unit"],
        approximated_meshes=tuple(
            i for i, mesh in enumerate(scene["meshes"]) if mesh["unsupported"]
        ),
    )
    return Model(
        source.path.name, placed.nodes, placed.parts, clips, warnings=source.warnings, origin=origin
    )


def _warn_of_losses(scene: records.Scene, source: Source) -> None:
    if not scene["has_axes"]:
        source.warn("The file does not say which way is up, so Y is taken to be.")
    for kind, count in scene["left_out"].items():
        if count:
            advice = "bake the animation" if kind == "constraint" else "convert to meshes"
            source.warn(f"It has {counted(count, kind)}, left out here; {advice} before export.")
    for kind, description in scene["flaws"]:
        if kind in _LOSSES:
            source.warn(f"The file has a flaw that ufbx passes over: {quoted(description)}.")


def _node(record: records.Node, index: int) -> Node:
    name = record["name"]
    if name and record["helper"]:
        name = helper_name(name, record["helper"])
    channels = record["translation"], record["rotation"], record["scale"]
    node = Node(name or numbered_name(index), record["parent"], *channels)
    if not all(abs(value) <= limits.LARGEST_VALUE for each in channels for value in each):
        raise ModelError(f"the transform of the node {quoted(node.name)} is not finite")
    return node


def _tracks(stack: records.Stack, placed: Parts, source: Source) -> Iterator[Track]:
    def keys(data: bytes, width: int, node: int) -> tuple[Floats, Floats]:
        rows = np.frombuffer(data).reshape(-1, 1 + width)
        if not np.abs(rows).max() <= limits.LARGEST_VALUE:
            raise ModelError(f"the keys of {quoted(placed.nodes[node].name)} are not finite")
        source.budget.allocate(limits.KEY_VALUE_BYTES * rows.size + limits.CURVE_BYTES)
        return frozen(np.maximum.accumulate(rows[:, 0])), frozen(rows[:, 1:].copy())

    for node, channel, data in stack["tracks"]:
        times, values = keys(data, 4 if channel == "rotation" else 3, node)
        yield Track(node, _CHANNELS[channel], "LINEAR", times, values)
    for (mesh, number), data in stack["weights"].items():
        for node, channels in placed.morphed.get(mesh, {}).items():
            if channels[number].shapes:
                times, percents = keys(data, 3, node)
                source.budget.allocate(
                    limits.KEY_VALUE_BYTES * len(times) * len(channels[number].shapes) ** 2
                )
                times, weights = channels[number].keys(times, percents[:, 0] / 100)
                first = channels[number].first_target
                yield Track(node, "weights", "LINEAR", frozen(times), frozen(weights), first)
