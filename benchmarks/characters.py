"""Posing and culling animated characters, against three.js."""

from collections.abc import Iterator

import numpy as np

from benchmarks import workloads
from benchmarks.forms import available_forms, form_rows, in_each_form
from benchmarks.peers.process import Peer, three_js
from benchmarks.results import Row, Unavailable, require_same_work
from benchmarks.timing import Contender, interleaved
from benchmarks.workloads import CHARACTER, RUN, Work
from meshcore import load_model
from renderer import Scene

TOPIC = "Characters"

_POSING = "three.js, posing alone"


def crowd() -> Iterator[Row]:
    require_character()
    frame, work = workloads.running_crowd(1000), "Pose and bound 1,000 characters"
    with three_js() as three:
        *ours, posing = interleaved(*in_each_form(frame), _posing(three, frame), steps=6)
        yield from form_rows(work, ours, _POSING, posing, "speed-up", numpy=5, numba=15)
        (bounding,) = interleaved(three.contender("pose_and_bound"), turns=2, steps=1)
    yield from form_rows(work, ours, "three.js, with `computeBoundingBox`", bounding, "speed-up")


def cross_fade() -> Iterator[Row]:
    require_character()
    plain, fading = workloads.running_crowd(1000), _fading_crowd(1000)
    require_same_work("the poses", plain(0), fading(0), 0)
    seconds = interleaved(*in_each_form(fading), *in_each_form(plain), steps=10)
    work, forms = "1,000 characters in a cross-fade, posed and culled", available_forms()
    for form, ours, theirs in zip(forms, seconds, seconds[len(forms) :], strict=False):
        yield Row(work, ours, "one clip", theirs, "cost", 3, form=form)


def different_rigs() -> Iterator[Row]:
    require_character()
    with three_js() as three:
        frame = workloads.different_rigs(50)
        *ours, posing = interleaved(*in_each_form(frame), _posing(three, frame), steps=15)
        work = "50 separately loaded characters, each posed by its handle, then one cull"
        yield from form_rows(work, ours, _POSING, posing, "speed-up", numba=1)
        frame = workloads.different_rigs(1)
        *ours, posing = interleaved(*in_each_form(frame), _posing(three, frame), steps=200)
        work = "One character, `set_pose` and `cull`"
        yield from form_rows(work, ours, _POSING, posing, "cost", numba=3)


def require_character() -> None:
    if not CHARACTER.is_file():
        raise Unavailable("set CULLPROOF_CORPUS to a folder with models/Mannequiny.glb")


def _posing(three: Peer, frame: Work) -> Contender:
    """three.js posing as many characters as `frame` does, at the same times."""
    model, count = load_model(CHARACTER), frame(0)
    starts = workloads.start_times(model, count).tolist()
    three.ask("load_characters", path=str(CHARACTER), clip=model.clip_index(RUN), starts=starts)
    require_same_work("the poses", count, three.ask("run", name="pose", steps=[0])[0][1], 0)
    return three.contender("pose")


def _fading_crowd(size: int) -> Work:
    """Each character is at its own times in two clips, and its own way from one to the other."""
    model, scene = load_model(CHARACTER), Scene()
    runners = scene.add_many(model, workloads.on_the_ground(size))
    starts, weights = workloads.start_times(model, size), np.linspace(0.05, 0.95, size)

    def frame(step: int) -> int:
        runners.set_pose(RUN, starts + step / 60, loop=True)
        runners.blend("fight_kick_root.001", starts + step / 60, weights, loop=True)
        return workloads.posed_in_view(scene)

    return frame


BENCHMARKS = {"characters": crowd, "cross-fade": cross_fade, "rigs": different_rigs}
