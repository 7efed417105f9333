"""A model as one engine skins it, with the measurements that engines' rules are written in."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, reduce, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.audit.labels import Labels
from meshcore.audit.proofs import Proofs
from meshcore.audit.rounding import Grid
from meshcore.audit.stretch import Stretch
from meshcore.geometry.bounds import Bounds
from meshcore.parts.part import Influences, Part, Skin
from meshcore.proof.motion import Motion
from meshcore.proof.skinning import Skinner

# Weights that differ by less than this, from normalising in another order, are the same weights.
_SAME_WEIGHT = 1e-12

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class NoFiniteBoundsError(Exception):
    """The space that an engine keeps its bounds in collapses, and the mesh does not."""


def cached_on_asset(
    function: Callable[Concatenate["Asset", _Arguments], _Result],
) -> Callable[Concatenate["Asset", _Arguments], _Result]:
    """Keep a function's results for as long as the asset that is its first argument."""

    @wraps(function)
    def cached(asset: "Asset", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        key = function, *args, *kwargs.items()
        if key not in asset.cache:
            asset.cache[key] = function(asset, *args, **kwargs)
        result: _Result = asset.cache[key]
        return result

    return cached


class Asset:
    """`readings` gives the weights that the engine may skin by, the likeliest first.

    Findings are measured on the first, and fixes are proven for them all.
    """

    def __init__(self, proofs: Proofs, readings: Callable[[Influences], list[Floats]]) -> None:
        self.model, self.proofs = proofs.model, proofs
        self.rest = self.model.pose()
        self.stretch = Stretch(self.rest, proofs.excerpts.tracks)
        self.cache: dict[Hashable, Any] = {}
        self._readings = readings
        self._own_skinners = {skinner.part: skinner for skinner in self.model.skinners}
        self._on_node: dict[int, list[Part]] = {}
        for part in self.model.parts:
            self._on_node.setdefault(part.node, []).append(part)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.model, self._on_node)

    def mesh_parts(self, node: int) -> list[Part]:
        """All the primitives on a node."""
        return self._on_node[node]

    @cached_on_asset
    def skin_of(self, node: int) -> Skin | None:
        return next((part.skin for part in self._on_node[node] if part.skin), None)

    @cached_on_asset
    def weights(self, part: Part) -> list[Floats | None]:
        """The distinct readings of a part's weights. None stands for cullproof's own."""
        if not part.influences:
            return [None]
        own, distinct = part.influences.weights, dict[bytes, Floats | None]()
        for weights in self._readings(part.influences):
            full = np.zeros_like(own)
            full[:, : weights.shape[1]] = weights
            is_own = np.abs(full - own).max() < _SAME_WEIGHT
            distinct.setdefault(b"" if is_own else full.tobytes(), None if is_own else full)
        return list(distinct.values())

    @cached_on_asset
    def skinners(self, part: Part) -> list[Skinner]:
        """One for each of `weights`."""
        own = self._own_skinners[part]
        return [own if each is None else Skinner(part, each) for each in self.weights(part)]

    @cached_on_asset
    def drawn(self, part: Part) -> Skinner:
        """The part without its unused vertices, which can never be missed on screen."""
        used = used_vertices(part)
        if len(used) == part.primitive.mesh.vertex_count:
            return self.skinners(part)[0]
        return Skinner(part, self.weights(part)[0], used)

    def points(self, part: Part, frame: int | None, clip: int | None = None) -> Floats:
        """(V, 3), in the file's order, at rest or in a clip's first frame, if it has no copies."""
        frame = self.proofs.equivalent_frame(frame)
        rows, motion = self._rest_motion(self._group(part), frame)
        state, matrices = self._first_pose(self._group(part), frame, clip)
        points: Floats = motion.vertices(rows[part], state, matrices)[0]
        if not np.isfinite(points).all():
            raise NoFiniteBoundsError
        return points

    def rest_box(self, parts: Iterable[Part], frame: int | None) -> Bounds:
        return union(Bounds.from_vertices(self.points(part, frame)) for part in parts)

    def swept_box(
        self, parts: Sequence[Part], frame: int | None, clip_count: int | None = None
    ) -> Bounds:
        """Proven to hold the parts at rest and throughout every clip, or the first `clip_count`."""
        frame = self.proofs.equivalent_frame(frame)
        each = (self._swept_boxes(self._group(part), frame, clip_count)[part] for part in parts)
        box = union(each)
        if not np.isfinite(box.diagonal):
            raise NoFiniteBoundsError
        return box

    def swept_sphere(self, part: Part, frame: int | None) -> tuple[Floats, float]:
        """The centre of `swept_box`, as a short number, and a radius proven about that."""
        sphere = self._swept_spheres(self._group(part), self.proofs.equivalent_frame(frame)).get(
            part
        )
        if sphere is None or not np.isfinite(sphere[1]):
            raise NoFiniteBoundsError
        return sphere

    @cached_on_asset
    def top_joint(self, skin: Skin) -> int | None:
        """The lowest node that is, or is above, every joint. It need not be a joint itself."""
        nodes = skin.joints.tolist()
        chain = self.model.rig.ancestry(nodes[0])
        meets: dict[int | None, int] = {node: step for step, node in enumerate(chain)}
        meets[None] = len(chain)
        for node in nodes:
            path = [node]
            while path[-1] not in meets:
                path.append(self.model.nodes[path[-1]].parent)
            meets.update(dict.fromkeys(path, meets[path[-1]]))
        highest = max(meets[node] for node in nodes)
        return chain[highest] if highest < len(chain) else None

    def _group(self, part: Part) -> Hashable:
        """Parts of one group will be wanted in the same frame, and so are measured together."""
        return (part.skin, self.proofs.equivalent_frame(part.node)) if part.skin else part.node

    @cached_property
    def _groups(self) -> dict[Hashable, list[Part]]:
        groups = defaultdict(list)
        for part in self.model.parts:
            groups[self._group(part)].append(part)
        return groups

    @cached_on_asset
    def _rest_motion(self, group: Hashable, frame: int | None) -> tuple[dict[Part, int], Motion]:
        parts = self._groups[group]
        excerpt = self.proofs.excerpts.of(parts[0])
        motion = excerpt.motion([self.skinners(part)[0] for part in parts], frame)
        return {part: row for row, part in enumerate(parts)}, motion

    @cached_on_asset
    def _first_pose(
        self, group: Hashable, frame: int | None, clip: int | None
    ) -> tuple[Floats, Floats]:
        """The state and the matrices of `_rest_motion`, at rest or at the start of a clip."""
        excerpt = self.proofs.excerpts.of(self._groups[group][0])
        state = excerpt.model.poses(excerpt.clip_index(clip), np.zeros(1)).state
        return state, self._rest_motion(group, frame)[1].matrices(state)

    @cached_on_asset
    def _swept_boxes(
        self, group: Hashable, frame: int | None, clip_count: int | None
    ) -> dict[Part, Bounds]:
        skinners = [each for part in self._groups[group] for each in self.skinners(part)]
        boxes: defaultdict[Part, Bounds] = defaultdict(Bounds.empty)
        for each, box in zip(skinners, self.proofs.boxes(skinners, frame, clip_count), strict=True):
            boxes[each.part] = boxes[each.part].union(box)
        return boxes

    @cached_on_asset
    def _swept_spheres(
        self, group: Hashable, frame: int | None
    ) -> dict[Part, tuple[Floats, float]]:
        """Parts that have no finite box are left out."""
        centers = {
            part: np.array(Grid(box).nearest(box.center))
            for part, box in self._swept_boxes(group, frame, None).items()
            if np.isfinite(box.diagonal)
        }
        skinners = [each for part in centers for each in self.skinners(part)]
        radii = self.proofs.radii(skinners, frame, np.array([centers[s.part] for s in skinners]))
        largest = dict.fromkeys(centers, 0.0)
        for each, radius in zip(skinners, radii, strict=True):
            largest[each.part] = max(largest[each.part], radius)
        return {part: (center, largest[part]) for part, center in centers.items()}


def used_vertices(part: Part) -> Ints:
    return np.flatnonzero(np.bincount(part.primitive.mesh.indices))


def union(boxes: Iterable[Bounds]) -> Bounds:
    return reduce(Bounds.union, boxes, Bounds.empty())
