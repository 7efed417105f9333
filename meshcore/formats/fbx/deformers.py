"""FBX skin clusters as joint weights, and blend channels as morph targets."""

from collections.abc import Sequence

import numpy as np

from meshcore.arrays import Floats, Floats32, Ints, frozen
from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.fbx import records
from meshcore.formats.finite import are_finite
from meshcore.formats.messages import counted, quoted
from meshcore.geometry.transforms import IDENTITY
from meshcore.parts.part import Skin

_SLOTS_PER_SET = 4


def matrices(rows: Sequence[records.Matrix]) -> Floats:
    """(N, 4, 4)."""
    result = np.tile(IDENTITY, (len(rows), 1, 1))
    result[:, :, :3] = np.reshape(rows, (-1, 4, 3))
    return result


class SkinWeights:
    """A mesh's clusters, by vertex.

    A vertex with no weight follows the mesh's own node, which then becomes the skin's last joint.
    """

    def __init__(
        self, clusters: Sequence[records.Cluster], vertex_count: int, budget: limits.Budget
    ) -> None:
        self._clusters = clusters
        vertices = [np.frombuffer(cluster["vertices"], np.uint32) for cluster in clusters]
        joints = np.repeat(np.arange(len(clusters)), [len(each) for each in vertices])
        owners = np.concatenate(vertices).astype(np.intp)
        weights = np.concatenate([np.frombuffer(cluster["weights"]) for cluster in clusters])
        if not are_finite(weights):
            raise ModelError("its skin weights are not finite")
        if len(outside := owners[owners >= vertex_count]):
            raise ModelError(f"its skin weights vertex {outside[0]}, but it has {vertex_count:,}")
        self.negative_count = len(np.unique(owners[weights < 0]))

        # Within each vertex, the heaviest joint first, as engines that keep only four expect.
        kept = np.flatnonzero(weights.astype(np.float32) > 0)
        kept = kept[np.argsort(owners[kept] + 1 / (2 + weights[kept]))]
        counts = np.bincount(owners[kept], minlength=vertex_count)
        slots = np.arange(len(kept)) - np.repeat(np.cumsum(counts) - counts, counts)
        width = max(-(-int(counts.max()) // _SLOTS_PER_SET), 1) * _SLOTS_PER_SET
        budget.allocate(vertex_count * width * limits.INFLUENCE_BYTES)
        #: (V, K) each.
        self.joints: Ints = np.zeros((vertex_count, width), np.int32)
        self.weights: Floats32 = np.zeros((vertex_count, width), np.float32)
        self.joints[owners[kept], slots] = joints[kept]
        self.weights[owners[kept], slots] = weights[kept]
        self.joints[counts == 0, 0], self.weights[counts == 0, 0] = len(clusters), 1
        self._has_loose_vertices = not counts.all()

    def skin(self, mesh_node: int, mesh_from_local: Floats) -> Skin:
        """For the mesh on one node, whose stored vertices `mesh_from_local` puts back in place."""
        joints = [cluster["joint"] for cluster in self._clusters]
        binds = matrices([cluster["joint_from_mesh"] for cluster in self._clusters])
        if not are_finite(binds):
            raise ModelError("its skin's bind matrices are not finite")
        # A cluster with no joint cannot move, so its vertices stay with the mesh too.
        binds[[joint is None for joint in joints]] = IDENTITY
        if self._has_loose_vertices:
            joints, binds = [*joints, None], np.concatenate((binds, IDENTITY[None]))
        nodes = np.array([mesh_node if joint is None else joint for joint in joints], np.intp)
        return Skin(frozen(nodes), frozen(mesh_from_local @ binds))


class Channel:
    """A blend channel. It has one morph target for its shape, and one for each in-between shape.

    As the channel's weight rises, each target fades in and out again, linearly. Beyond the last
    shape and before the first, the nearest fade carries on.
    """

    def __init__(self, record: records.BlendChannel, first_target: int) -> None:
        self.first_target = first_target
        self.shapes = sorted(record["shapes"], key=lambda shape: shape["full_weight"])
        stops = np.array([shape["full_weight"] for shape in self.shapes])
        if not are_finite(np.append(stops, record["weight"])):
            raise ModelError(
                f"the weights of its blend shape {quoted(record['name'])} are not finite"
            )
        #: The channel's weights where a fade ends, and (stops, targets) the targets' weights there.
        self._stops = np.unique(np.append(stops, 0.0))
        self._columns = self._stops.searchsorted(stops)
        self._is_active = (stops != 0) & (np.diff(stops, append=np.inf) > 0)
        self.rest_weights = self._target_weights(np.array([record["weight"]]))[0]
        self.names = [f"{record['name']} at {stop:.0%}" for stop in stops[:-1]]
        self.names += [record["name"]] * bool(self.shapes)

    def keys(self, times: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Linear keys of the channel's weight as linear keys of its targets' weights, exactly."""
        crossings = [times]
        for stop in self._stops[1:-1]:
            before = np.flatnonzero((weights[:-1] - stop) * (weights[1:] - stop) < 0)
            share = (stop - weights[before]) / (weights[before + 1] - weights[before])
            crossings.append(times[before] + share * (times[before + 1] - times[before]))
        if len(crossings) > 1:
            all_times = np.unique(np.concatenate(crossings))
            times, weights = all_times, np.interp(all_times, times, weights)
        return times, self._target_weights(weights)

    def _target_weights(self, weights: Floats) -> Floats:
        result = np.zeros((len(weights), len(self._stops)))
        if len(self._stops) > 1:
            lower = (self._stops.searchsorted(weights) - 1).clip(0, len(self._stops) - 2)
            share = (weights - self._stops[lower]) / np.diff(self._stops)[lower]
            rows = np.arange(len(weights))
            result[rows, lower], result[rows, lower + 1] = 1 - share, share
        return np.where(self._is_active, result[:, self._columns], 0.0)


def read_channels(mesh: records.Mesh) -> list[Channel]:
    channels, target_count = [], 0
    for record in mesh["channels"]:
        channels.append(Channel(record, target_count))
        target_count += len(record["shapes"])
    return channels


def morph_offsets(
    channels: Sequence[Channel], vertex_count: int, budget: limits.Budget
) -> tuple[Floats32 | None, Floats32 | None]:
    """(targets, V, 3): the offsets of the positions, and of the normals if any shape has them."""
    shapes = [
        (name, shape)
        for each in channels
        for name, shape in zip(each.names, each.shapes, strict=True)
    ]
    if not shapes:
        return None, None
    has_normals = any(np.frombuffer(shape["normal_offsets"]).any() for _, shape in shapes)
    budget.allocate(12 * (1 + has_normals) * len(shapes) * vertex_count)
    offsets = np.zeros((1 + has_normals, len(shapes), vertex_count, 3), np.float32)
    for target, (name, shape) in enumerate(shapes):
        vertices = np.frombuffer(shape["vertices"], np.uint32)
        factors = np.ones((len(vertices), 1))
        given = np.frombuffer(shape["factors"])[: len(vertices)]
        factors[: len(given), 0] = given
        position_offsets = np.frombuffer(shape["offsets"]).reshape(-1, 3) * factors
        if not are_finite(position_offsets):
            raise ModelError(f"the offsets of its blend shape {quoted(name)} are not finite")
        if len(outside := vertices[vertices >= vertex_count]):
            raise ModelError(
                f"its blend shape {quoted(name)} moves vertex {outside[0]}, but it has "
                f"{counted(vertex_count, 'vertex', 'vertices')}"
            )
        offsets[0, target, vertices] = position_offsets
        normal_offsets = np.frombuffer(shape["normal_offsets"]).reshape(-1, 3)
        if (
            has_normals
            and len(normal_offsets) == len(vertices)
            and are_finite(normal_offsets * factors)
        ):
            offsets[1, target, vertices] = normal_offsets * factors
    return offsets[0], offsets[1] if has_normals else None
