"""Ctrl-C at the entry of any function leaves a scene as it was before the call, or as after."""

from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from meshcore import DynamicMesh, Material, compose
from renderer import Fixed, Leader, Lod, Scene, Sun, WholeClip
from tests.support import rigs
from tests.support.gl import headless, view_x
from tests.support.interrupts import is_interrupted
from tests.support.rigs import CUBE, CUBE_INDICES, cube_mesh

# One that lands in a weak reference's callback is reported and dropped by Python itself.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")

SLIDE = rigs.clip("slide", rigs.track(1, "translation", [0, 1], [[0, 0, 0], [10, 0, 0]]))
MODEL = rigs.skinned_cube(SLIDE)
CAMERA = view_x(5, 15, height=9)


def row(length, y=0):
    return compose(np.arange(length)[:, None] * [4, 0, 0] + (0, y, 0))


def cast(bystanders=0):
    scene, mesh = Scene(), cube_mesh()
    it = SimpleNamespace(scene=scene, mesh=mesh, block=scene.add(mesh), hero=scene.add(MODEL))
    it.sword, it.crowd = (
        scene.add(cube_mesh(), compose((0, 2, 0))),
        scene.add_many(MODEL, row(3, -2)),
    )
    it.hats = scene.add_many(mesh, compose([(0, 1, 0)] * 3))
    it.sword.bounds_source = Leader(it.hero, "joint")
    it.hats.bounds_source = Leader(it.crowd, "joint")
    it.hero.set_pose("slide", 0.7)
    scene.add_many(cube_mesh(), row(bystanders, 3))
    it.earlier = scene.cull(CAMERA)
    return it


def observe(it):
    """All that a user can ask, with every box checked against the real geometry."""
    visibility, facts = it.scene.cull(CAMERA), [len(it.scene)]
    for handle in it.scene:
        things = [handle] if hasattr(handle, "transform") else list(handle)[:6]
        facts.append((type(handle), len(things), handle.hidden, str(handle.bounds_source)))
        for thing in things:
            why = visibility.explain(thing)
            assert not why.sticks_out or not why.source.is_safe
            facts.append((thing.transform.tolist(), why.verdict, why.bounds, thing.material))
    return [*facts, visibility.visible_count, it.earlier.visible_count]


def edit_everything(it):
    it.mesh.update(CUBE * 20)
    it.hero.set_pose("slide", 1.0)
    it.crowd.set_pose("slide", [1, 0, 0.5])
    it.block.transform, it.hats[1].hidden = compose((9, 0, 0)), True
    it.scene.add(Lod([MODEL, cube_mesh()], [9], hysteresis=0.1), compose((7, 3, 0)))
    it.scene.remove(it.sword)


EDITS = {
    "add": lambda it: it.scene.add(DynamicMesh(CUBE * 30, CUBE_INDICES), max_distance=99),
    "add many": lambda it: it.scene.add_many(MODEL, row(70)),
    "remove": lambda it: it.scene.remove(it.block),
    "remove a leader": lambda it: it.scene.remove(it.hero),
    "remove a crowd": lambda it: it.scene.remove(it.crowd),
    "move": lambda it: setattr(it.block, "transform", compose((8, 0, 0))),
    "move a crowd": lambda it: it.crowd.set_transforms(row(3, 1)),
    "grow a crowd": lambda it: it.crowd.set_transforms(row(80)),
    "shrink a crowd": lambda it: it.crowd.set_transforms(row(1)),
    "update a mesh": lambda it: it.mesh.update(CUBE * 20),
    "pose": lambda it: it.hero.set_pose("slide", 0.1),
    "pose a crowd": lambda it: it.crowd.set_pose("slide", [1, 0, 0.5]),
    "pose by hand": lambda it: setattr(it.hero, "pose", MODEL.pose().with_joint(1, scale=[30] * 3)),
    "blend": lambda it: it.crowd.blend("slide", 1, [1, 0.5, 0]),
    "hide": lambda it: setattr(it.crowd, "hidden", True),
    "hide a part": lambda it: it.crowd.hide_part("cube"),
    "limit": lambda it: setattr(it.crowd, "max_distance", 1),
    "extend": lambda it: setattr(it.block, "positive_extension", 9),
    "restyle": lambda it: setattr(it.hats, "material", Material((1, 0, 0))),
    "source": lambda it: setattr(it.crowd, "bounds_source", WholeClip()),
    "follow": lambda it: setattr(it.block, "bounds_source", Leader(it.sword)),
    "let go": lambda it: setattr(it.sword, "bounds_source", Fixed()),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", EDITS)
def test_an_edit(name):
    edit, done = EDITS[name], cast()
    before = observe(done)
    edit(done)
    after = observe(done)
    assert before != after
    for at in count(1):
        it = cast()
        if not is_interrupted(lambda: edit(it), at):  # noqa: B023 (it is called at once)
            break
        if (found := observe(it)) == before:
            edit(it)
            found = observe(it)
        assert found == after, f"interrupted at entry {at}"
    assert at > 2


@pytest.mark.slow
@pytest.mark.parametrize("bystanders", [0, 2100], ids=["loose", "clustered"])
def test_a_cull(bystanders):
    edit_everything(done := cast(bystanders))
    expected = observe(done)
    for at in count(1):
        edit_everything(it := cast(bystanders))
        if not is_interrupted(lambda: it.scene.cull(CAMERA), at):
            break
        assert observe(it) == expected, f"interrupted at entry {at}"
        assert it.earlier.explain(it.block).plane == "left"
    assert at > 50


@pytest.fixture
def gl():
    with headless((24, 16), samples=0) as renderer:
        yield renderer


@pytest.mark.slow
def test_a_draw(gl):
    def ready():
        it = cast()
        it.scene.sun = Sun((1, -1, -1), resolution=64, cascades=1)
        gl.draw(it.scene, CAMERA, occlusion=True)
        edit_everything(it)
        it.scene.add(DynamicMesh(np.tile(CUBE, (200, 1)), CUBE_INDICES), compose((12, 0, 20)))
        return it.scene

    gl.draw(ready(), CAMERA, occlusion=True)
    expected = gl.read_pixels()
    for at in count(1):
        scene = ready()
        if not is_interrupted(lambda: gl.draw(scene, CAMERA, occlusion=True), at):  # noqa: B023
            break
        gl.draw(scene, CAMERA, occlusion=True)
        assert_array_equal(gl.read_pixels(), expected, f"interrupted at entry {at}")
        assert gl.ctx.error == "GL_NO_ERROR", f"interrupted at entry {at}"
    assert at > 200
