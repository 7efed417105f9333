"""Giving a character the clips to be checked with: those of other files, and copies in place."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from meshcore.audit.jobs.paths import PathName
from meshcore.errors import ModelError
from meshcore.formats import load_model
from meshcore.model.foreign_clips import with_clips
from meshcore.model.model import Model
from meshcore.model.node_matching import match_nodes, skin_joints
from meshcore.model.origin import ForeignClip

IN_PLACE_SUFFIX = " (in place)"
#: Unrelated rigs share a few names, such as "Hips". Below this share, clips are for another rig.
_LEAST_FIT = 0.5


@dataclass(frozen=True)
class ClipFile:
    """The nodes and clips of a file. Its meshes are dropped, so that hundreds fit in memory."""

    model: Model
    #: The nodes that its clips drive, and those together with the rest of its skeleton.
    animated: frozenset[int]
    skeleton: frozenset[int]

    @classmethod
    def load(cls, path: PathName, root: PathName | None) -> "ClipFile":
        model = load_model(path, root=root)
        animated = frozenset(track.node for clip in model.clips for track in clip.tracks)
        meshless = set(range(len(model.nodes))) - {part.node for part in model.parts}
        bare = Model(model.name, model.nodes, (), model.clips, origin=model.origin)
        return cls(bare, animated, animated | (skin_joints(model) or meshless))

    def fits(self, character: Model) -> bool:
        """Whether these clips are for the character. Every command's `--clips` goes by this.

        The character must have half of the animated nodes and, if it is skinned, half of this
        skeleton. Or else more than half of its own joints must be here, as with a level of detail
        without fingers.
        """
        matches = match_nodes(character, self.model, {})
        if self.animated.isdisjoint(matches):
            return False
        joints = skin_joints(character)
        if len(joints & {*matches.values()}) > _LEAST_FIT * len(joints):
            return True
        needed = (self.animated, self.skeleton) if joints else (self.animated,)
        return all(len(nodes & matches.keys()) >= _LEAST_FIT * len(nodes) for nodes in needed)


@dataclass(frozen=True)
class Character:
    """A model with every clip to audit, and where each clip came from."""

    model: Model
    #: For each clip, the name of its file, or None for the model's own.
    sources: tuple[str | None, ...]

    @classmethod
    def assemble(
        cls, model: Model, clip_files: Iterable[tuple[str, ClipFile]], *, also_in_place: bool
    ) -> "Character":
        """`clip_files` are (name, contents). Those that do not fit the model are left out."""
        sources: list[str | None] = [None] * len(model.clips)
        for name, clip_file in clip_files:
            if clip_file.fits(model):
                # The nodes may match while no track does, as with other morph targets.
                with suppress(ModelError):
                    model = with_clips(model, clip_file.model)
                sources += [name] * (len(model.clips) - len(sources))
        if also_in_place:
            model, travelling = _with_copies_in_place(model)
            sources += [sources[index] for index in travelling]
        return cls(model, tuple(sources))


def is_same_file(first: PathName, second: PathName) -> bool:
    return os.path.realpath(first) == os.path.realpath(second)


def _with_copies_in_place(model: Model) -> tuple[Model, Sequence[int]]:
    """The model with a copy of each clip that travels, less its root motion, and their indices."""
    in_place = model.in_place().clips
    travelling = [index for index, clip in enumerate(model.clips) if in_place[index] is not clip]
    copies = [replace(in_place[i], name=in_place[i].name + IN_PLACE_SUFFIX) for i in travelling]
    # An importer that fits bounds to the file's own clips never sees these, so they are foreign.
    foreign = {record.index: record.path for record in model.origin.foreign_clips}
    pairs = zip(travelling, copies, strict=True)
    records = [
        ForeignClip(index, foreign.get(original, model.origin.path or model.name), copy.name)
        for index, (original, copy) in enumerate(pairs, len(model.clips))
    ]
    extended = Model(
        model.name,
        model.nodes,
        model.parts,
        (*model.clips, *copies),
        warnings=model.warnings,
        faults=model.faults,
        origin=replace(model.origin, foreign_clips=(*model.origin.foreign_clips, *records)),
    )
    return extended, travelling
