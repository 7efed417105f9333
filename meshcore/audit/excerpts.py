"""A model cut into pieces that move independently, so that each is posed without the others.

Posing a whole scene for each of its objects would cost the square of their number.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from meshcore.animation.clip import Track
from meshcore.model.model import REST, Model
from meshcore.parts.part import Part, Skin
from meshcore.proof.motion import Motion
from meshcore.proof.skinning import Skinner

# A mesh joins an excerpt that has all its animated nodes. This limits the static nodes so added.
_MOST_ADDED_NODES = 256

#: For each node, the clip and the place in it of each of its tracks.
TrackIndex = dict[int, list[tuple[int, int, Track]]]


class Excerpt:
    """Some nodes of a model with all their ancestors, and the clips that drive any of them."""

    def __init__(self, whole: Model, nodes: Iterable[int], tracks: TrackIndex) -> None:
        #: Each node's number in `model`, by its number in the whole.
        self.numbers = {node: number for number, node in enumerate(sorted(nodes))}
        self._whole, self._tracks = whole, tracks
        #: The number in the whole of each clip of `model`.
        self.clips = sorted({clip for node in self.numbers for clip, *_ in tracks.get(node, ())})

    @cached_property
    def model(self) -> Model:
        """The excerpt as a model of its own, which has no parts."""
        whole, numbers = self._whole, self.numbers
        nodes = []
        for node in (whole.nodes[number] for number in numbers):
            nodes.append(
                node if node.parent is None else replace(node, parent=numbers[node.parent])
            )
        by_clip: defaultdict[int, list[Track]] = defaultdict(list)
        entries = (entry for node in numbers for entry in self._tracks.get(node, ()))
        for clip, _, track in sorted(entries, key=lambda entry: entry[:2]):
            is_same = numbers[track.node] == track.node
            by_clip[clip].append(track if is_same else replace(track, node=numbers[track.node]))
        clips = [replace(whole.clips[clip], tracks=tuple(by_clip[clip])) for clip in self.clips]
        return Model(whole.name, nodes, (), clips)

    def clip_index(self, clip: int | None) -> int:
        """The index in `model` of a clip of the whole, or `REST` if it drives nothing here."""
        index = REST if clip is None else bisect_left(self.clips, clip)
        return index if self.clips[index : index + 1] == [clip] else REST

    def motion(self, skinners: Sequence[Skinner], frame: int | None = None) -> Motion:
        """Parts of the whole model at rest, seen from one of its nodes."""
        return Motion(self.model, REST, skinners, frame, self.numbers)


@dataclass
class _Group:
    """Nodes with meshes, every node that can move those or their bounds, and the animated ones."""

    mesh_nodes: list[int]
    inputs: set[int]
    animated: set[int]
    room: int = _MOST_ADDED_NODES


class Excerpts:
    """Each mesh is in one excerpt, along with those on the same skin and the props they carry."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.tracks: TrackIndex = {}
        for index, clip in enumerate(model.clips):
            for place, track in enumerate(clip.tracks):
                self.tracks.setdefault(track.node, []).append((index, place, track))
        self._by_node: dict[int, Excerpt] = {}
        for group in self._joined(self._groups()):
            excerpt = Excerpt(model, group.inputs, self.tracks)
            self._by_node.update(dict.fromkeys(group.mesh_nodes, excerpt))

    def of(self, part: Part) -> Excerpt:
        return self._by_node[part.node]

    def _groups(self) -> Iterator[_Group]:
        skins = {part.node: part.skin for part in self._model.parts if part.skin}
        members: defaultdict[Skin | int, list[int]] = defaultdict(list)
        for node in dict.fromkeys(part.node for part in self._model.parts):
            members[skins.get(node, node)].append(node)
        for key, nodes in members.items():
            inputs = input_nodes(self._model, nodes, key if isinstance(key, Skin) else None)
            yield _Group(nodes, inputs, {node for node in inputs if node in self.tracks})

    def _joined(self, groups: Iterable[_Group]) -> list[_Group]:
        depths = self._model.rig.depths.tolist()
        joined: list[_Group] = []
        # The latest group with each animated node. None stands for having no animated node.
        hosts: dict[int | None, _Group] = {}
        for group in sorted(groups, key=lambda each: -len(each.animated)):
            host = hosts.get(max(group.animated, key=depths.__getitem__, default=None))
            added = group.inputs - host.inputs if host else group.inputs
            if host and len(added) <= host.room and added.isdisjoint(group.animated):
                host.mesh_nodes += group.mesh_nodes
                host.inputs |= added
                host.room -= len(added)
            else:
                joined.append(group)
                for node in group.animated or (None,):
                    hosts[node] = group
        return joined


def input_nodes(model: Model, mesh_nodes: Iterable[int], skin: Skin | None) -> set[int]:
    """The nodes that can move some meshes, or their bounds in any engine."""
    nodes: set[int] = set()
    pending = list(mesh_nodes)
    if skin:
        pending += skin.joints.tolist()
        pending += [] if skin.skeleton is None else [skin.skeleton]
    while pending:
        if (node := pending.pop()) not in nodes:
            nodes.add(node)
            if (parent := model.nodes[node].parent) is not None:
                pending.append(parent)
    return nodes
