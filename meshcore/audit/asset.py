"""A model as one engine skins it, with the measurements that engines' rules are written in."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, reduce

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.audit.labels import Labels
from meshcore.audit.proofs import Proofs
from meshcore.audit.rounding import Grid
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.transforms import transform_points
from meshcore.model.model import REST
from meshcore.parts.part import Influences, Part, Primitive, Skin
from meshcore.proof.motion import Motion
from meshcore.proof.skinning import Skinner


class NoFiniteBoundsError(Exception):
    """The space that an engine keeps its bounds in collapses, and the mesh does not."""


class Asset:
    """`readings` gives the weights that the engine may skin by, the likeliest first.

    Findings are measured on the first, and fixes are proven for them all.
    """

    def __init__(self, proofs: Proofs, readings: Callable[[Influences], list[Floats]]) -> None:
        self.model, self.proofs = proofs.model, proofs
        self.rest = self.model.pose()
        self._readings = readings
        self._top_joints: dict[Skin, int | None] = {}
        self._skinners = {skinner.part: [skinner] for skinner in self.model.skinners}
        self._on_node: defaultdict[int, list[Part]] = defaultdict(list)
        for part in self.model.parts:
            self._on_node[part.node].append(part)
            if part.influences:
                own, each = self._skinners[part][0], self.weights(part)
                self._skinners[part] = [own if w is None else Skinner(part, w) for w in each]

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.model, self._on_node)

    def weights(self, part: Part) -> list[Floats | None]:
        """The distinct readings of a part's weights. None stands for cullproof's own."""
        if not part.influences:
            return [None]
        own, distinct = part.influences.weights, dict[bytes, Floats | None]()
        for weights in self._readings(part.influences):
            full = np.pad(weights, ((0, 0), (0, own.shape[1] - weights.shape[1])))
            is_own = np.abs(full - own).max() < 1e-12
            distinct.setdefault(b"" if is_own else full.tobytes(), None if is_own else full)
        return list(distinct.values())

    def mesh_parts(self, part: Part) -> list[Part]:
        """All the primitives on the part's node."""
        return self._on_node[part.node]

    @cached_property
    def first_uses(self) -> dict[Primitive, Part]:
        """Each primitive's first part in a walk down the tree, taking instanced parts last."""
        ancestry = self.model.rig.ancestry
        parts = sorted(
            self.model.parts, key=lambda p: (p.copies is not None, ancestry(p.node)[::-1])
        )
        return {part.primitive: part for part in reversed(parts)}

    @cached_property
    def geometry_labels(self) -> dict[Primitive, str]:
        """For each primitive, the first in alphabetical order of its rigid parts' labels."""
        rigid = [part for part in self.model.parts if not part.skin and part.copies is None]
        rigid.sort(key=self.labels.part, reverse=True)
        return {part.primitive: self.labels.part(part) for part in rigid}

    def drawn(self, part: Part) -> Skinner:
        """The part without its unused vertices, which can never be missed on screen."""
        mesh = part.primitive.mesh
        used = np.flatnonzero(np.bincount(mesh.indices))
        if len(used) == mesh.vertex_count:
            return self._skinners[part][0]
        return Skinner(part, self.weights(part)[0], used)

    def rest_points(self, part: Part, frame: int | None) -> Floats:
        """(V, 3), in the file's order, for a part with no copies."""
        skinner = self._skinners[part][0]
        motion = Motion(self.model, REST, [skinner], frame)
        state = motion.state(np.zeros(1))
        blocks = motion.points(0, state, motion.matrices(state), np.zeros(1, np.intp))
        points = np.concatenate(list(blocks), axis=2)[0].T[skinner.order.argsort()]
        if not np.isfinite(points).all():
            raise NoFiniteBoundsError
        return np.asarray(points)

    def rest_box(self, parts: Sequence[Part], frame: int | None) -> Bounds:
        return union([Bounds.from_vertices(self.rest_points(part, frame)) for part in parts])

    def joint_corners(self, part: Part, *, in_joint_space: bool) -> tuple[Ints, Floats]:
        """A skinned part's joints, and in each one's space the (8, 3) box of its base vertices.

        The boxes are aligned with the joints, or else with the mesh.
        """
        assert part.skin
        assert part.influences
        weights = self.weights(part)[0]
        weighted = (part.influences.weights if weights is None else weights) > 0
        joints, corners = np.unique(part.influences.joints[weighted]), []
        for joint in joints:
            moved = (weighted & (part.influences.joints == joint)).any(axis=1)
            points = part.primitive.mesh.vertices[moved].astype(np.float64)
            offset = part.skin.inverse_binds[joint]
            if in_joint_space:
                corners.append(Bounds.from_vertices(transform_points(points, offset)).corners())
            else:
                corners.append(transform_points(Bounds.from_vertices(points).corners(), offset))
        return part.skin.joints[joints], np.array(corners)

    def swept_box(self, parts: Sequence[Part], frame: int | None) -> Bounds:
        """Proven to hold the parts at rest and throughout every clip."""
        self.proofs.boxes(self._all(self._companions(parts[0])), frame)
        box = union(self.proofs.boxes(self._all(parts), frame))
        if not np.isfinite(box.diagonal):
            raise NoFiniteBoundsError
        return box

    def swept_sphere(self, part: Part, frame: int | None) -> tuple[Floats, float]:
        """The centre of `swept_box`, as a short number, and a radius proven about that."""
        centers = {}
        for each in (part, *self._companions(part)):
            box = self.swept_box([each], frame)
            centers[each] = Grid(box).nearest(box.center)
        skinners = self._all(list(centers))
        radii = self.proofs.radii(skinners, frame, np.array([centers[s.part] for s in skinners]))
        radius = max(r for s, r in zip(skinners, radii, strict=True) if s.part is part)
        if not np.isfinite(radius):
            raise NoFiniteBoundsError
        return np.array(centers[part]), radius

    def top_joint(self, skin: Skin) -> int | None:
        """The lowest node that is, or is above, every joint. It need not be a joint itself."""
        if skin not in self._top_joints:
            self._top_joints[skin] = self._common_ancestor(skin.joints)
        return self._top_joints[skin]

    def _common_ancestor(self, nodes: Ints) -> int | None:
        chain = self.model.rig.ancestry(int(nodes[0]))
        meets: dict[int | None, int] = {node: step for step, node in enumerate(chain)}
        meets[None] = len(chain)
        for node in nodes.tolist():
            path = [node]
            while path[-1] not in meets:
                path.append(self.model.nodes[path[-1]].parent)
            meets.update(dict.fromkeys(path, meets[path[-1]]))
        highest = max(meets[node] for node in nodes.tolist())
        return chain[highest] if highest < len(chain) else None

    def _companions(self, part: Part) -> list[Part]:
        """The parts that will be wanted in the same frame as this one, and are proven with it."""
        if part.skin is None:
            return self.mesh_parts(part)
        simplest = self.proofs.simplest
        sharing = (each for each in self.model.parts if each.skin is part.skin)
        return [each for each in sharing if simplest(each.node) == simplest(part.node)]

    def _all(self, parts: Sequence[Part]) -> list[Skinner]:
        return [skinner for part in parts for skinner in self._skinners[part]]


def union(boxes: Sequence[Bounds]) -> Bounds:
    return reduce(Bounds.union, boxes, Bounds.empty())
