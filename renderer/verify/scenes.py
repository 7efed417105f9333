"""Checking the shadows and the occlusion of one view of a user's scene, and finding who is lost."""

import numpy as np

from meshcore.arrays import Ints
from renderer.api.access import locate, state_of
from renderer.api.handles import thing_at
from renderer.api.scene import Scene
from renderer.camera import Camera
from renderer.renderer import Renderer
from renderer.stats import FrameStats
from renderer.verify.report import FalseCull


def lost_shadow(gl: Renderer, scene: Scene, camera: Camera) -> list[FalseCull]:
    """One object whose shadow shows without caster culling, but not with it; or none.

    The frustum check must have passed, so that any difference is a shadow.
    """
    stats = gl.draw(scene, camera)
    shown, state = gl.read_pixels(), state_of(scene)
    table = state.table

    def changed_without(casters: Ints) -> int:
        try:
            table.set_values(table.casts_shadow, casters, False, 0)
            gl.draw(scene, camera, cull=False)
        finally:
            table.set_values(table.casts_shadow, casters, True, 0)
        return int(np.count_nonzero((gl.read_pixels() != shown).any(axis=2)))

    present = state.world.index.present()
    suspects = present[table.casts_shadow[present]]
    if (pixels := changed_without(suspects[:0])) == 0:
        return []
    # Only those that were kept for no cascade can be told apart by switching them off.
    dropped = [
        s
        for s in suspects.tolist()
        if not stats.visibility.explain(thing_at(state, s)).casts_into_view
    ]
    suspects, low = np.array(dropped or suspects), 0
    high = len(suspects)
    while high - low > 1:  # with the first `high` suspects casting, the picture differs
        middle = (low + high) // 2
        low, high = (low, middle) if changed_without(suspects[middle:]) else (middle, high)
    return [_false_cull(stats, scene, int(suspects[low]), camera, pixels, "shadow")]


def lost_to_occlusion(gl: Renderer, scene: Scene, camera: Camera) -> list[FalseCull]:
    """Objects that occlusion culling leaves out, although they show without it."""
    plain = gl.draw(scene, camera)
    truth = gl.read_pixels()
    stats = gl.draw(scene, camera, occlusion=True)
    if (pixels := int(np.count_nonzero((gl.read_pixels() != truth).any(axis=2)))) == 0:
        return []
    visible = plain.visibility.things()
    gone = [thing for thing in visible if not stats.visibility.is_visible(thing)] or visible
    # Bounds that are too small are the likeliest cause; after them, blame what covers the most.
    worst = max(
        gone,
        key=lambda t: (stats.visibility.explain(t).sticks_out, gl.coverage(scene, camera, t).sum()),
    )
    return [_false_cull(stats, scene, locate(worst)[1], camera, pixels, "occlusion")]


def _false_cull(
    stats: FrameStats, scene: Scene, slot: int, camera: Camera, pixels: int, kind: str
) -> FalseCull:
    state = state_of(scene)
    thing, model = thing_at(state, slot), state.table.style_of(slot).asset.model
    clip, time = (thing.pose.moment if model else None) or (None, None)
    why = stats.visibility.explain(thing)
    return FalseCull(
        thing, model.name if model else "mesh", 0, clip, time, camera, pixels, why, kind=kind
    )
