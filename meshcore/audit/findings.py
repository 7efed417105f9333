"""One engine's findings for one model, and its checks of recorded fixes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from meshcore.audit.asset import Asset, NoFiniteBoundsError
from meshcore.audit.engines.engine import Engine
from meshcore.audit.escapes import Escapes
from meshcore.audit.results import Finding, Fix, FixCheck, RecordedFix
from meshcore.audit.volumes import Placement
from meshcore.parts.part import Part


class EngineAudit:
    """`limit` is the least overshoot that counts, and `diagonal` that of the model at rest."""

    def __init__(self, engine: Engine, asset: Asset, limit: float, diagonal: float) -> None:
        self._engine, self._asset = engine, asset
        self._limit, self._diagonal = limit, diagonal
        self._fixes: dict[str, Fix] = {}

    def findings(self) -> list[Finding]:
        """The parts that leave the bounds that the engine gives them."""
        engine, asset = self._engine, self._asset
        return list(self._measure(asset.model.parts, lambda p: engine.placement(asset, p)).values())

    def checks(self, recorded: Sequence[RecordedFix]) -> list[FixCheck]:
        """A fix replaces the engine's own bounds, so parts that have no finding are checked too."""
        engine, asset = self._engine, self._asset
        by_target: defaultdict[str, list[Part]] = defaultdict(list)
        for part in asset.model.parts if recorded else ():
            by_target[engine.target(asset, part)].append(part)
        values = {part: fix.values for fix in recorded for part in by_target[fix.target]}
        found = self._measure(values, lambda part: engine.recorded(asset, part, values[part]))
        checks = []
        for fix in recorded:
            parts = by_target[fix.target]
            outgrown = sorted((found[p] for p in parts if p in found), key=lambda f: -f.share)
            meshes = tuple((part.node, part.primitive_index) for part in parts)
            checks.append(FixCheck(fix, meshes, tuple(outgrown)))
        return checks

    def _measure(
        self, parts: Iterable[Part], place: Callable[[Part], Placement | None]
    ) -> dict[Part, Finding]:
        placements = {}
        for part in parts:
            # An engine that cannot even measure the mesh at rest has no bounds to predict.
            with suppress(NoFiniteBoundsError):
                if placement := place(part):
                    placements[part] = placement
        if not placements:
            return {}
        escapes = Escapes(self._asset, placements, self._limit, self._diagonal)
        return {
            part: Finding(
                self._engine.name,
                part.node,
                part.mesh_index,
                part.primitive_index,
                part.name,
                tuple(found),
                found[0].overshoot / self._diagonal,
                escapes.outline(index),
                self._fix(part),
            )
            for index, (part, found) in enumerate(zip(placements, escapes.found, strict=True))
            if found
        }

    def _fix(self, part: Part) -> Fix:
        target = self._engine.target(self._asset, part)
        if target not in self._fixes:
            try:
                fix = self._engine.fix(self._asset, part)
            except NoFiniteBoundsError:
                fix = self._engine.never_cull(self._asset, part)
            self._fixes[target] = replace(fix, target=target)
        return self._fixes[target]
