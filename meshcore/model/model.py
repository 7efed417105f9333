"""A loaded model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meshcore.animation.blending import Layer
from meshcore.animation.clip import Clip
from meshcore.animation.clip_curves import clip_curves
from meshcore.animation.rig import Node, Rig
from meshcore.arrays import Floats, Floats32, Ints, finite_array, finite_number, frozen
from meshcore.bounds.joint_boxes import JointBoxes
from meshcore.geometry.bounds import Bounds
from meshcore.immutable import Sealed
from meshcore.kernels.rig_tables import RigTables
from meshcore.kernels.rigs import Poser
from meshcore.model import foreign_clips
from meshcore.model.origin import Origin
from meshcore.model.pose import Pose
from meshcore.model.poses import Poses
from meshcore.model.root_motion import travel, travelling_node, without_travel
from meshcore.parts.part import FileFault, Part
from meshcore.proof.motion import Motion
from meshcore.proof.proven import ClipProof, ProvenBounds
from meshcore.proof.search import MAX_POSES
from meshcore.proof.skinning import Skinner

#: The clip index of the rest pose, in arrays of clips.
REST = -1

ClipKey = int | str | Clip | None

_NUMBERS = int, float, np.number


class Model(Sealed):
    """An immutable scene of parts on animated nodes, as `load_model` returns it."""

    def __init__(
        self,
        name: str,
        nodes: Sequence[Node],
        parts: Sequence[Part],
        clips: Sequence[Clip] = (),
        *,
        warnings: Sequence[str] = (),
        faults: Sequence[FileFault] = (),
        origin: Origin | None = None,
    ) -> None:
        #: What messages call the model.
        self.name = name
        self.rig = Rig(nodes)
        #: The joints and other nodes, in the file's order.
        self.nodes: tuple[Node, ...] = self.rig.nodes
        #: What is drawn: one part for each primitive of each node in the loaded scene.
        self.parts: tuple[Part, ...] = tuple(parts)
        #: The animations, in the file's order.
        self.clips: tuple[Clip, ...] = tuple(clips)
        #: What the loader had to leave out or correct, as sentences.
        self.warnings: tuple[str, ...] = tuple(warnings)
        #: What is wrong in the file in ways that break bounds in other engines.
        self.faults: tuple[FileFault, ...] = tuple(faults)
        #: The file that the model came from, and its format.
        self.origin: Origin = origin or Origin()
        #: (clips + 1,): each clip's duration in seconds, then 0 for the rest pose.
        self.durations: Floats = frozen(np.array([*(clip.duration for clip in self.clips), 0.0]))
        # These hold no reference to the model, so that it is freed as soon as it is dropped.
        rig, own_clips = self.rig, self.clips
        measured = self._joint_boxes = cache(partial(JointBoxes, self.parts, rig))
        tables = RigTables(
            rig.skeleton,
            len(self.parts),
            len(own_clips),
            lambda clip: clip_curves(own_clips[clip], rig),
            lambda: measured().table,
        )
        self._poser = Poser(tables)
        #: Gives a part laid out for skinning on the CPU, which it makes once.
        self.skinner = cache(Skinner)
        self._proofs: dict[tuple[int, int | None, float, int], ClipProof] = {}
        self._seal()

    def pose(self, clip: ClipKey = None, time: float = 0.0, *, loop: bool = False) -> Pose:
        """The pose at `time` seconds of a clip, given by index or name; None is the rest pose.

        A time outside the clip clamps to its ends, or with `loop` wraps around.
        """
        index = self.clip_index(clip)
        duration, time = float(self.durations[index]), finite_number(time, "time")
        time = min(max(time % duration if loop and duration > 0 else time, 0.0), duration)
        return Pose(self.poses(index, np.array([time])), (None if index == REST else index, time))

    def poses(self, clips: Ints | int, times: Floats, layers: Sequence[Layer] = ()) -> Poses:
        """One pose per time, unchecked. `clips` is a clip index or `REST`, or one per time.

        Each of `layers` is mixed over the pose so far, as `Pose.blend` would.
        """
        return Poses(self, self._poser.from_clips(clips, times, layers))

    def poses_from_states(self, state: Floats, layers: Sequence[Layer] = ()) -> Poses:
        """As `poses`, but starting from hand-set states: (channels, N), as `Rig` defines them."""
        return Poses(self, self._poser.from_states(state, layers))

    def skin_weights(self, part: int | str) -> tuple[NDArray[np.int32], Floats32]:
        """A part's (V, K) int32 joints and (V, K) float32 weights, to go with `Pose.joint_palette`.

        Joints index the palette, and each vertex's weights sum to 1, heaviest first. K is 4, or the
        next multiple of 4 if a vertex has more joints. A rigid part follows its first matrix alone.
        """
        return self.parts[self.part_index(part)].skin_weights

    def root_motion(
        self,
        clip: ClipKey,
        start: ArrayLike,
        end: ArrayLike,
        *,
        loop: bool = False,
        root: int | str | None = None,
        vertical: bool = False,
    ) -> Floats:
        """(3,): how far a clip carries the model from `start` to `end` seconds, in model space.

        With `loop`, times run on past the clip's end and each lap adds its travel. Arrays of times
        give (..., 3). `root` names the node to follow; by default it is the highest one that moves
        the body. Rise and fall are left out unless `vertical` is set.
        """
        index, node = self.clip_index(clip), self._root(root)
        named = {"start": start, "end": end}
        ends = [finite_array(time, name, np.shape(time)) for name, time in named.items()]
        times = np.array(np.broadcast_arrays(*ends))
        duration = self.durations[index]
        if node is None or duration == 0:
            return frozen(np.zeros((*times.shape[1:], 3)))
        laps, times = np.divmod(times, duration) if loop else (0 * times, times.clip(0, duration))
        moves = travel(self, index, node, np.append(times, duration), vertical=vertical)
        before, after = moves[:-1].reshape(*times.shape, 3)
        return frozen(after - before + (laps[1] - laps[0])[..., None] * moves[-1])

    def in_place(self, *, root: int | str | None = None, vertical: bool = False) -> Model:
        """A new model whose clips stay on the spot: each has its `root_motion` taken out.

        Moving it by `root_motion(clip, 0, time)` of this model puts it back where it was.
        """
        clips = self.clips
        if (node := self._root(root)) is not None:
            clips = tuple(
                without_travel(self, index, node, vertical=vertical) for index in range(len(clips))
            )
        return Model(
            self.name,
            self.nodes,
            self.parts,
            clips,
            warnings=self.warnings,
            faults=self.faults,
            origin=self.origin,
        )

    def with_clips(self, other: Model, names: Mapping[str, str] | None = None) -> Model:
        """A new model with the clips of `other` after its own. Nodes are matched by name.

        `names` pairs those that differ, from a node's name in `other` to its name here.
        """
        return foreign_clips.with_clips(self, other, names)

    def clip_times(self, clips: Ints, times: Floats, *, loop: bool) -> Floats:
        """`times` brought within their clips, by clamping or wrapping."""
        durations = self.durations[clips]
        if loop:
            times = times % np.where(durations > 0, durations, 1.0)
        return np.clip(times, 0.0, durations)

    def clip_bounds(
        self,
        clip: ClipKey,
        *,
        tolerance: float = 0.01,
        part: int | str | None = None,
        frame: int | str | None = None,
        max_poses: int = MAX_POSES,
    ) -> ProvenBounds:
        """A box proven to hold the model, or one part, at every instant of a clip played alone.

        Each face is within `tolerance` times the tightest such box's diagonal of that box, unless
        that takes more than `max_poses` poses between keys: see `ProvenBounds.within_tolerance`.
        The box is in model space, or in the moving space of the node `frame`. All parts are proven
        together and the result is kept, so asking for the next part costs nothing.
        """
        index = self.clip_index(clip)
        node = None if frame is None else self.node_index(frame)
        chosen = None if part is None else self.part_index(part)
        if finite_number(tolerance, "tolerance") <= 0:
            raise ValueError(f"tolerance must be above 0, not {tolerance}")
        if not isinstance(max_poses, int | np.integer) or max_poses < 0:
            raise ValueError(f"max_poses must be a whole number from 0 up, not {max_poses!r}")
        key = index, node, float(tolerance), int(max_poses)
        if key not in self._proofs:
            self._proofs[key] = ClipProof(Motion(self, index, self.skinners, node), *key[2:])
        return self._proofs[key].whole if chosen is None else self._proofs[key].parts[chosen]

    @cached_property
    def skinners(self) -> Sequence[Skinner]:
        """Each part, prepared for whole-clip proofs."""
        return tuple(map(self.skinner, self.parts))

    @cached_property
    def rest_bounds(self) -> Bounds:
        """The exact box of the rest pose, in model space: what an importer measures, once."""
        return self.pose().exact_bounds()

    @property
    def joint_boxes(self) -> JointBoxes:
        """The boxes on each joint that every pose's bounds come from."""
        return self._joint_boxes()

    @cached_property
    def root_joint(self) -> int | None:
        """The index of the first skin's top joint, or else of the top node above the first part."""
        for part in self.parts:
            if part.skin:
                return int(part.skin.joints[np.argmin(self.rig.depths[part.skin.joints])])
        return self.rig.ancestry(self.parts[0].node)[-1] if self.parts else None

    def clip_index(self, clip: ClipKey) -> int:
        """The index of a clip given by index, name or itself. None, the rest pose, gives -1."""
        if type(clip) is int and 0 <= clip < len(self.clips):  # as a game passes it every frame
            return clip
        if clip is None:
            return REST
        if isinstance(clip, Clip) and clip in self.clips:
            return self.clips.index(clip)
        return self._index("clip", clip, self.clips)

    def node_index(self, node: int | str) -> int:
        """The index in `nodes` of a node given by index or name."""
        return self._index("node", node, self.nodes)

    def part_index(self, part: int | str) -> int:
        """The index in `parts` of a part given by index or name."""
        return self._index("part", part, self.parts)

    def _index(self, kind: str, key: Any, items: Sequence[Any]) -> int:
        is_number = isinstance(key, _NUMBERS) and not isinstance(key, bool)
        if is_number and 0 <= key < len(items) and key == int(key):
            return int(key)
        names = [item.name for item in items]
        if isinstance(key, str) and key in names:
            return names.index(key)
        listed = ", ".join(f"{index} {name!r}" for index, name in enumerate(names[:20]))
        more = f" and {len(names) - 20} more" if len(names) > 20 else ""
        known = f"its {kind}s are {listed}{more}" if names else f"it has no {kind}s"
        shown = key.item() if isinstance(key, np.generic) else key
        raise ValueError(f"{self.name} has no {kind} {shown!r}; {known}")

    def _root(self, root: int | str | None) -> int | None:
        return self._travelling_node if root is None else self.node_index(root)

    @cached_property
    def _travelling_node(self) -> int | None:
        return travelling_node(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Only what the model was made from, so that no cache travels with it."""
        keywords = {"warnings": self.warnings, "faults": self.faults, "origin": self.origin}
        rebuild: partial[Model] = partial(type(self), **keywords)  # type: ignore[arg-type]
        return rebuild, (self.name, self.nodes, self.parts, self.clips)

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {len(self.parts)} parts, {len(self.clips)} clips>"
