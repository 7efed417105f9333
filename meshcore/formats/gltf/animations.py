"""Clips (section 3.11), including KHR_animation_pointer channels on nodes and morph weights."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast, get_args

import numpy as np

from meshcore.animation.clip import Channel, Clip, Track
from meshcore.animation.rig import Node
from meshcore.arrays import Floats, frozen
from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.gltf import document as gltf
from meshcore.formats.gltf.accessors import Accessors
from meshcore.formats.messages import item, located, quoted
from meshcore.formats.source import Source

_POINTER = re.compile(r"/(nodes|meshes)/(\d{1,15})/(\w+)(?:/(\d{1,15}))?")
_TYPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}


@dataclass(frozen=True)
class _Destination:
    """What a channel animates."""

    node: int
    channel: Channel
    #: The one morph target that a pointer picks, if it does.
    target: int | None = None


class Animations:
    def __init__(
        self, document: gltf.Document, nodes: Sequence[Node], accessors: Accessors, source: Source
    ) -> None:
        self._document = document
        self._nodes = nodes
        self._accessors = accessors
        self._source = source
        self._key_times: dict[int, Floats] = {}
        #: For each mesh, the nodes that take their morph weights from it.
        self._nodes_by_mesh: defaultdict[int, list[int]] = defaultdict(list)
        for index, node in enumerate(document.nodes):
            if node.mesh is not None and not node.weights:
                self._nodes_by_mesh[node.mesh].append(index)

    def clip(self, index: int) -> Clip:
        entry = self._document.animations[index]
        name = entry.name or f"animation_{index}"
        tracks, duration = [], 0.0
        for number, channel in enumerate(entry.channels):
            with located(f"animations[{index}].channels[{number}]"):
                sampler = item(entry.samplers, channel.sampler, "samplers")
                times = self._times(sampler.input)
                destinations = self._destinations(channel, name)
                if len(times) and (destinations or channel.target.extensions.pointer):
                    duration = max(duration, float(times[-1]))
                    tracks += [
                        self._track(destination, sampler, times) for destination in destinations
                    ]
        return Clip(name, duration, tuple(tracks))

    def _destinations(self, channel: gltf.Channel, clip_name: str) -> list[_Destination]:
        kind, index, path, element = "nodes", channel.target.node, channel.target.path, None
        if pointer := channel.target.extensions.pointer:
            if not (match := _POINTER.fullmatch(pointer.pointer)):
                return self._ignore(clip_name)
            kind, index, path = match[1], int(match[2]), match[3]
            element = None if match[4] is None else int(match[4])
        if index is None:
            return []
        if path != "weights" and (path not in get_args(Channel) or kind == "meshes"):
            return self._ignore(clip_name)
        if path != "weights" and element is not None:
            raise ModelError(f"a pointer must animate a whole {path}, not one component")
        if kind == "meshes":
            item(self._document.meshes, index, "meshes")
            self._source.budget.allocate(limits.CURVE_BYTES * len(self._nodes_by_mesh[index]))
        else:
            item(self._nodes, index, "nodes")
        nodes = self._nodes_by_mesh[index] if kind == "meshes" else [index]
        # Exporters leave weight channels on nodes whose targets they have stripped.
        movable = (node for node in nodes if path != "weights" or self._nodes[node].weights)
        return [_Destination(node, cast(Channel, path), element) for node in movable]

    def _ignore(self, clip_name: str) -> list[_Destination]:
        self._source.warn(
            f"The clip {quoted(clip_name)} also animates something other than transforms and "
            "morph weights, which is ignored."
        )
        return []

    def _times(self, index: int) -> Floats:
        if index not in self._key_times:
            with located("key times"):
                stored = self._accessors.floats(index, "SCALAR")
                self._source.budget.allocate(limits.KEY_VALUE_BYTES * len(stored))
                times = stored[:, 0].astype(np.float64)
                if len(backward := np.flatnonzero(np.diff(times) < 0)):
                    key = backward[0] + 1
                    raise ModelError(
                        f"accessors[{index}]: they go backwards at key {key}, from "
                        f"{times[key - 1]:g} s to {times[key]:g} s"
                    )
            self._key_times[index] = frozen(times)
        return self._key_times[index]

    def _track(
        self, destination: _Destination, sampler: gltf.AnimationSampler, times: Floats
    ) -> Track:
        with located("key values"):
            stored = self._accessors.floats(sampler.output, _TYPES[destination.channel])
        width, curves = stored.shape[1], 1
        if destination.channel == "weights":
            target_count = len(self._nodes[destination.node].weights)
            if destination.target is not None and destination.target >= target_count:
                node, target = destination.node, destination.target
                raise ModelError(f"nodes[{node}] has no morph target {target}")
            width = curves = target_count if destination.target is None else 1
        per_key = (3, width) if sampler.interpolation == "CUBICSPLINE" else (width,)
        if stored.size != (expected := len(times) * int(np.prod(per_key))):
            raise ModelError(
                f"accessors[{sampler.output}] has {len(stored):,} elements, but {len(times):,} "
                f"{sampler.interpolation} keys of {destination.channel} for "
                f"nodes[{destination.node}] need {expected // stored.shape[1]:,}"
            )
        self._source.budget.allocate(
            limits.KEY_VALUE_BYTES * stored.size + limits.CURVE_BYTES * curves
        )
        values = frozen(stored.reshape(-1, *per_key).astype(np.float64))
        return Track(
            destination.node,
            destination.channel,
            sampler.interpolation,
            times,
            values,
            destination.target or 0,
        )
