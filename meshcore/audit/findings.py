"""One engine's findings for one model, and its checks of recorded fixes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from meshcore.audit.asset import Asset, NoFiniteBoundsError
from meshcore.audit.coverage import untested_mesh
from meshcore.audit.engines.engine import Engine
from meshcore.audit.escapes import Escapes
from meshcore.audit.first_frames import worst_first_frames
from meshcore.audit.results import Finding, Fix, FixCheck, RecordedFix, UntestedMesh
from meshcore.audit.sampling import ACCURACY
from meshcore.audit.volumes import Placement
from meshcore.parts.part import Part

_CONVERT_FIRST = "This is for the file once converted to glTF."


class EngineAudit:
    """`limit` is the least overshoot that counts, and `diagonal` that of the model at rest."""

    def __init__(self, engine: Engine, asset: Asset, limit: float, diagonal: float) -> None:
        self._engine, self._asset = engine, asset
        self._limit, self._diagonal, self._accuracy = limit, diagonal, ACCURACY * diagonal
        self._fixes: dict[str, Fix] = {}
        self._unmeasurable: dict[Part, None] = {}

    def findings(self) -> list[Finding]:
        """The parts that leave the bounds that the engine gives them."""
        parts = self._asset.model.parts
        found = self._measure(parts, partial(self._engine.placement, self._asset))
        found |= self._from_first_frames([part for part in parts if part not in found])
        return [found[part] for part in parts if part in found]

    def untested(self) -> list[UntestedMesh]:
        """The parts for which `findings` and `checks` could not work out the engine's bounds."""
        reason = "has its bounds in the space of a node that is scaled to zero"
        return [untested_mesh(part, reason, self._engine.name) for part in self._unmeasurable]

    def checks(self, recorded: Sequence[RecordedFix]) -> list[FixCheck]:
        """A fix replaces the engine's own bounds, so parts that have no finding are checked too."""
        engine, asset = self._engine, self._asset
        by_target: defaultdict[str, list[Part]] = defaultdict(list)
        for part in asset.model.parts if recorded else ():
            by_target[engine.target(asset, part)].append(part)
        values = {part: fix.values for fix in recorded for part in by_target[fix.target]}
        found = self._measure(
            values, lambda part: engine.placement_with_values(asset, part, values[part])
        )
        checks = []
        for fix in recorded:
            parts = by_target[fix.target]
            outgrown = sorted((found[p] for p in parts if p in found), key=lambda f: -f.share)
            meshes = tuple((part.node, part.primitive_index) for part in parts)
            checks.append(FixCheck(fix, meshes, tuple(outgrown)))
        return checks

    def _from_first_frames(self, parts: Iterable[Part]) -> dict[Part, Finding]:
        engine, asset = self._engine, self._asset
        choices = {part: each for part in parts if (each := engine.first_frames(asset, part))}
        clips = worst_first_frames(asset, choices, self._limit, self._accuracy)
        found = self._measure(
            clips, lambda part: choices[part].placement(clips[part]), prefer_clips=True
        )
        for part, finding in found.items():
            name = asset.model.clips[clips[part]].name
            found[part] = replace(finding, first_drawn=name, first_drawn_clip=clips[part])
        return found

    def _measure(
        self,
        parts: Iterable[Part],
        place: Callable[[Part], Placement | None],
        prefer_clips: bool = False,
    ) -> dict[Part, Finding]:
        """With `prefer_clips`, the rest pose is left out of a finding that has any other escape."""
        placements = {}
        for part in parts:
            try:
                if placement := place(part):
                    placements[part] = placement
            except NoFiniteBoundsError:
                self._unmeasurable[part] = None
        escapes, findings = Escapes(self._asset, placements, self._limit, self._accuracy), {}
        for part in (part for part in placements if part in escapes.found):
            found = escapes.found[part]
            if prefer_clips:
                found = [escape for escape in found if escape.clip is not None] or found
            findings[part] = Finding(
                self._engine.name,
                part.node,
                part.mesh_index,
                part.primitive_index,
                part.name,
                tuple(found),
                found[0].overshoot / self._diagonal,
                escapes.outline(part, found[0]),
                self._fix(part),
                is_skinned=part.skin is not None,
                is_morphed=part.primitive.morph_positions is not None,
            )
        return findings

    def _fix(self, part: Part) -> Fix:
        target = self._engine.target(self._asset, part)
        if target not in self._fixes:
            try:
                fix = self._engine.fix(self._asset, part)
            except NoFiniteBoundsError:
                fix = self._engine.never_cull(self._asset, part)
            if self._engine.fbx_warning and self._asset.model.origin.format == "fbx":
                fix = replace(fix, instructions=f"{_CONVERT_FIRST} {fix.instructions}")
            self._fixes[target] = replace(fix, target=target)
        return self._fixes[target]
