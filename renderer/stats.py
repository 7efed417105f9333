"""What a frame did."""

from dataclasses import dataclass, field

from meshcore.arrays import Ints
from renderer.api.state import SceneState
from renderer.api.visibility import Visibility
from renderer.culling.cull import Culled
from renderer.gpu.painter import Counters


@dataclass(frozen=True)
class FrameStats:
    """What `Renderer.draw` returns."""

    #: Objects kept, counting each instance of a crowd.
    drawn: int
    #: Objects left out, for any reason.
    culled: int
    #: In all passes, overlays apart.
    draw_calls: int
    #: In all passes, overlays apart.
    triangles: int
    #: Mesh and texture data. It is 0 when no mesh in view is new or has changed.
    bytes_uploaded: int
    #: Instances, poses and joined indices, which are sent for what is drawn in every frame.
    bytes_streamed: int
    #: CPU seconds in each stage: "bounds" (posing included), "cull", and "draw" (all passes).
    seconds: dict[str, float] = field(compare=False)
    #: The cull that this frame drew, to ask `explain`.
    visibility: Visibility = field(compare=False, repr=False)
    #: Those of `culled` that were in view, but hidden behind others.
    occluded: int = 0
    #: Objects drawn into the sun's shadow maps, whether they are in view or not.
    shadow_casters: int = 0


def frame_stats(
    state: SceneState,
    culled: Culled,
    occluded: int,
    casters: Ints | None,
    counters: Counters,
    draw_seconds: float,
) -> FrameStats:
    visibility = Visibility(state, culled, casters)
    return FrameStats(
        visibility.visible_count,
        visibility.culled_count,
        counters.draw_calls,
        counters.triangles,
        counters.bytes_uploaded,
        counters.bytes_streamed,
        {"bounds": culled.frame.seconds, "cull": culled.seconds, "draw": draw_seconds},
        visibility,
        occluded,
        0 if casters is None else len(casters),
    )
