"""What an audit says about one file. Lengths are in model space, which glTF puts in metres."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from meshcore.parts.part import FileFault

Point = tuple[float, ...]


@dataclass(frozen=True)
class Fix:
    """Bounds proven for the rest pose and for every clip played alone, but not for blends."""

    #: Where the values or the code go.
    instructions: str
    #: What to paste, or the values to type into the editor.
    code: str
    #: The numbers in `code`, in the engine's space, axes and units. None if culling is turned off.
    values: Mapping[str, Point | float | None]
    #: What the bounds are set on, by names and never by node numbers, so that it is the same after
    #: a re-export. Unique within a file and engine: findings that share one fix share its target.
    target: str = ""
    #: The space of `values`: "model", or "node " and a node's name. Empty if culling is turned off.
    space: str = ""


@dataclass(frozen=True)
class RecordedFix:
    """A fix as portable data: the `target` and `values` of a `Fix` that a user has applied."""

    #: The engine, by its name in `engines`, such as "threejs".
    engine: str
    #: As `Fix.target`.
    target: str
    #: As `Fix.values`.
    values: Mapping[str, Point | float | None]


@dataclass(frozen=True)
class Escape:
    """How far one mesh leaves its bounds in one clip, or with no clip, in the rest pose."""

    #: An index into `FileReport.clip_names`, or None for the rest pose.
    clip: int | None
    #: That clip's name.
    clip_name: str | None
    #: The worst moment found, in seconds.
    time: float
    #: How far outside the mesh is at that moment, in metres.
    overshoot: float
    #: (time, overshoot) from the start of the clip to its end, for plotting.
    curve: tuple[tuple[float, float], ...] = field(repr=False)


@dataclass(frozen=True)
class Outline:
    """An engine's bounds at one moment: a box's eight corners, or a sphere's centre and radius."""

    #: (8, 3) corners or (1, 3) centre, in model space.
    points: tuple[Point, ...]
    #: The sphere's radius in metres; 0 for a box.
    radius: float = 0.0


@dataclass(frozen=True)
class Finding:
    """One primitive on one node that leaves the bounds one engine gives it."""

    #: The engine, by its name in `engines`, such as "threejs".
    engine: str
    #: An index into the model's nodes.
    node: int
    #: An index into the file's meshes.
    mesh: int
    #: An index into that mesh's primitives.
    primitive: int
    #: The part's name.
    name: str
    #: Every clip in which it passes the threshold, worst first.
    escapes: tuple[Escape, ...]
    #: The worst overshoot, as a share of the model's rest diagonal.
    share: float
    #: The engine's bounds at the worst moment.
    outline: Outline = field(repr=False)
    #: The bounds that keep it visible, and how to set them in this engine.
    fix: Fix
    #: In an engine that measures its bounds from the first pose drawn: the name of the clip whose
    #: first frame that must be. None if the mesh escapes its rest-pose bounds.
    first_drawn: str | None = None
    #: That clip's index.
    first_drawn_clip: int | None = None
    #: Whether the engine skins the mesh.
    is_skinned: bool = False
    #: Whether the engine morphs the mesh.
    is_morphed: bool = False

    @property
    def worst(self) -> Escape:
        """The first of `escapes`."""
        return self.escapes[0]


@dataclass(frozen=True)
class FixCheck:
    """Whether a recorded fix still holds."""

    #: The fix that was checked.
    recorded: RecordedFix
    #: The (node, primitive) of each mesh that it applies to. Empty if its target is gone.
    meshes: tuple[tuple[int, int], ...]
    #: The meshes that leave the recorded bounds, measured from those, worst first. Each has the
    #: fix to use in their place. Empty if the fix holds.
    outgrown: tuple[Finding, ...]


@dataclass(frozen=True)
class UntestedMesh:
    """A primitive that nothing shows to be safe, such as a skinned one that no clip moves."""

    #: An index into the model's nodes.
    node: int
    #: An index into the file's meshes.
    mesh: int
    #: An index into that mesh's primitives.
    primitive: int
    #: The part's name.
    name: str
    #: A phrase to follow the name, such as "is skinned, but no clip moves its joints".
    reason: str
    #: The one engine in which it could not be tested, or None for them all.
    engine: str | None = None
    #: Whether a clip that moves it would get it tested.
    needs_clips: bool = False


@dataclass(frozen=True)
class Refusal:
    """An engine would not import the file at all."""

    #: The engine, by its name in `engines`, such as "threejs".
    engine: str
    #: A sentence that names the cause, such as an extension that the file requires.
    reason: str


@dataclass(frozen=True)
class FileReport:
    """What an audit found in one file. No findings means safe only where `is_tested_in` is true."""

    #: The file's path.
    file: str
    #: Why the file could not be audited, starting with its name. If set, the rest is empty.
    error: str | None = None
    #: Each mesh that can vanish, once for each engine in which it can, worst first.
    findings: tuple[Finding, ...] = ()
    #: As `Model.faults`.
    faults: tuple[FileFault, ...] = ()
    #: What the loader or the audit had to leave out or correct, as sentences.
    warnings: tuple[str, ...] = ()
    #: The diagonal of the model's box in the rest pose, in metres.
    rest_diagonal: float = 0.0
    #: How many parts the model has.
    part_count: int = 0
    #: The clips that were played, with any from other files.
    clip_names: tuple[str, ...] = ()
    #: The meshes that could not be tested. While there are any, the file is not known to be safe.
    not_tested: tuple[UntestedMesh, ...] = ()
    #: The engines that would not import the file.
    refusals: tuple[Refusal, ...] = ()
    #: One for each recorded fix of an audited engine. `findings` takes no account of them.
    checks: tuple[FixCheck, ...] = ()
    #: For each of `clip_names`, the clip file that it came from, or None for the model's own.
    clip_sources: tuple[str | None, ...] = ()
    #: A report with an `error` for each clip file that could not be read, and so was not played.
    clip_errors: tuple["FileReport", ...] = ()
    #: The lowest and highest morph weight that the clips from other files can reach.
    clip_file_weights: tuple[float, float] = (0.0, 0.0)

    @property
    def clip_files(self) -> tuple[str, ...]:
        """The clip files that fit this model's skeleton, and were played."""
        return tuple(dict.fromkeys(filter(None, self.clip_sources)))

    def is_tested_in(self, engine: str) -> bool:
        """Whether an audit in `engine` was complete: only then does no finding mean safe."""
        return not (
            self.error
            or self.clip_errors
            or any(mesh.engine in (None, engine) for mesh in self.not_tested)
            or any(refusal.engine == engine for refusal in self.refusals)
        )
