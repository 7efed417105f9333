"""A model as one engine shows it, with one mesh culled by that engine's own volume."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.audit import outlines
from app.viewer.playback import Playback
from meshcore import Frustum, Model, Pose
from meshcore.audit.engine_bounds import EngineBounds
from meshcore.audit.engines import ENGINES
from meshcore.audit.engines.engine import Values
from meshcore.audit.results import Finding, Outline, RecordedFix
from meshcore.parts.part import Part
from renderer import Scene, Thing

# The renderer has no switch for "culled". A mesh nearer than its minimum distance is, though.
_BEYOND_EVERYTHING = 1e15
# In model sizes. The renderer's own frustum test must not cull what the engine would draw.
_EXTENSION = 1e4


class Case:
    """`findings` are those of one engine, worst first, and `recorded` the fixes they outgrow."""

    def __init__(
        self,
        model: Model,
        findings: Sequence[Finding],
        selected: Finding,
        recorded: Sequence[RecordedFix] = (),
    ) -> None:
        self.model, self.findings = model, findings
        self.engine = ENGINES[selected.engine]
        self.size = model.rest_bounds.diagonal or 1.0
        self.scene = Scene()
        self._things: list[tuple[Thing, Model]] = []
        self._recorded = {fix.target: fix.values for fix in recorded}
        self.select(selected)

    def select(self, finding: Finding) -> None:
        """Go to a finding's worst moment, without its fix."""
        self.finding = finding
        self.is_fixed = self.is_culled = self.is_in_view = False
        self._before = self._engine_bounds(self._recorded.get(finding.fix.target))
        self._after = self._engine_bounds(finding.fix.values)
        imported, index = self._before.model, self._before.part
        self.playback = Playback(imported, finding.worst.clip, finding.worst.time)

        for thing, _ in self._things:
            self.scene.remove(thing)
        mesh = replace(imported.parts[index], is_hidden=False)
        others = [*imported.parts[:index], *imported.parts[index + 1 :]]
        self._things = [self._add(imported, parts) for parts in ([mesh], others) if parts]
        vertex_count = mesh.primitive.mesh.vertex_count
        first_vertices = np.arange(mesh.copy_count)[:, None] * vertex_count
        self._drawn_vertices = (first_vertices + np.unique(mesh.primitive.mesh.indices)).ravel()
        self.show_pose()

    def go_to_clip(self, clip: int | None) -> None:
        """Pause at the mesh's worst moment in a clip, or with None, in the rest pose."""
        time = next((each.time for each in self.finding.escapes if each.clip == clip), 0.0)
        self.playback = Playback(self.playback.model, clip, time)

    @property
    def is_outgrown(self) -> bool:
        """Whether the volume before the fix is that of an earlier fix."""
        return self.finding.fix.target in self._recorded

    @property
    def mesh_thing(self) -> Thing:
        return self._things[0][0]

    def show_pose(self) -> None:
        self.pose = self.playback.pose()
        for thing, model in self._things:
            thing.pose = Pose(model.poses_from_states(self.pose.batch.state))
        #: (V, 3): the mesh's vertices that are drawn, in model space.
        self.points = self.pose.vertices(self._before.part)[self._drawn_vertices]
        #: The volume without the fix, and the one in use. None is never culled.
        self.faulty_outline = _if_finite(self._before.outline(self.pose))
        self.fixed_outline = _if_finite(self._after.outline(self.pose))

    @property
    def outline(self) -> Outline | None:
        return self.fixed_outline if self.is_fixed else self.faulty_outline

    def cull(self, frustum: Frustum) -> None:
        """Make the engine's test for a view, and leave the mesh out of the scene if it fails."""
        self.is_culled = self.outline is not None and outlines.is_culled(self.outline, frustum)
        self.is_in_view = bool(frustum.intersects_many(self.points, self.points).any())
        self.mesh_thing.min_distance = _BEYOND_EVERYTHING if self.is_culled else 0.0

    def overshoot(self) -> float:
        """How far the mesh is outside the volume in use, or 0."""
        if self.outline is None:
            return 0.0
        return float(outlines.distances_outside(self.outline, self.points).max(initial=0.0))

    def _engine_bounds(self, values: Values | None) -> EngineBounds:
        finding = self.finding
        place = finding.engine, finding.node, finding.primitive
        return EngineBounds(
            self.model, *place, first_drawn_clip=finding.first_drawn_clip, values=values
        )

    def _add(self, imported: Model, parts: Sequence[Part]) -> tuple[Thing, Model]:
        model = Model(imported.name, imported.nodes, parts)
        thing = self.scene.add(model)
        thing.positive_extension = thing.negative_extension = [_EXTENSION * self.size] * 3
        return thing, model


def _if_finite(outline: Outline | None) -> Outline | None:
    """A volume that rides on a node scaled to zero may be NaN, which no plane test culls."""
    is_finite = outline and np.isfinite(outline.points).all() and np.isfinite(outline.radius)
    return outline if is_finite else None
