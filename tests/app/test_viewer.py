from pathlib import Path

import numpy as np
import pytest
from slimgui import imgui

from app.sample import sample_model_path
from app.shell.offscreen import run_offscreen
from app.shell.screen import Drag
from app.ui import widgets
from app.viewer import levels
from app.viewer.overlays import bones
from app.viewer.playback import FADE_SECONDS, Playback
from app.viewer.subject import SOURCES, Subject
from app.viewer.viewer import Viewer
from meshcore import DynamicMesh, Material, Model, load_model
from meshcore.animation.clip import Clip
from meshcore.animation.rig import Node
from meshcore.parts.part import Part, Primitive
from renderer import Verdict
from tests.support.requirements import each_corpus_model
from tests.support.rigs import primitive
from tests.support.screens import require_opengl

TABS = ("Clips", "Morphs", "Parts", "Bounds", "View", "File")
CORNERS = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)])


@pytest.fixture(autouse=True)
def _alone_in_a_folder(tmp_path, monkeypatch):
    require_opengl()
    monkeypatch.chdir(tmp_path)


def viewing(model, *moment, size=(760, 420)):
    return run_offscreen(lambda ctx: Viewer(ctx, Subject(model, *moment)), size)


def tetrahedron(scale=1.0, **more):
    mesh = DynamicMesh(CORNERS * scale, (0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3))
    return Primitive(mesh.active, **more)


def covered_share(run):
    run.still()
    view, subject = run.screen.views.main, run.screen.subject
    return view.renderer.coverage(subject.scene, view.camera, subject.thing).mean()


def show_every_tab(run, monkeypatch):
    """Returns the panel's picture for each tab that this model has."""
    pictures = {}
    for tab in TABS:

        def choose(names, chosen, tab=tab):
            return tab if tab in names else chosen

        monkeypatch.setattr(widgets, "tab_bar", choose)
        pictures[tab] = run.still().crop((0, 0, 380, 420)).tobytes()
    return pictures


def test_switching_clips_fades_without_a_jump(character):
    playback = Playback(character, character.clip_index("dash"), time=2.0)
    playback.switch_to(character.clip_index("idle"))
    places = []
    for _ in range(3):
        places.append(playback.pose().node_matrix("root")[3, 2])
        playback.advance(FADE_SECONDS / 2)
    assert places == pytest.approx([5, 2.5, 0], abs=1e-5)


@pytest.mark.parametrize(("loops", "time"), [(True, 0.5), (False, 2.0)])
def test_a_clip_loops_or_stops_at_its_end(character, loops, time):
    playback = Playback(character, character.clip_index("dash"))
    playback.loops, playback.speed = loops, 2.0
    playback.advance(1.25)
    assert (playback.time, playback.is_playing) == (time, loops)


def test_a_weight_set_by_hand_outlasts_the_clip_and_grows_the_bounds(character):
    subject = Subject(character, character.clip_index("puff"), 0.0)
    before, node = subject.thing.world_bounds(), subject.morphed_nodes[0]
    subject.playback.weights[node] = {1: 2.0}
    subject.playback.seek(0.1)
    subject.show_pose()
    assert subject.pose.morph_weights(node)[1] == 2
    assert before.overshoot(subject.thing.world_bounds()) > 0.1


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("bounds_scale", 0.5),
        ("negative_extension", (0, -1, 0)),
        ("max_distance", -1.0),
        ("bounds_scale", 3e38),
    ],
)
def test_a_refused_setting_is_explained_and_changes_nothing(character, setting, value):
    subject = Subject(character)
    before = subject.thing.world_bounds()
    subject.change(setting, value)
    assert setting in subject.refusal
    assert subject.thing.world_bounds() == before
    subject.change("bounds_scale", 2.0)
    assert not subject.refusal


def test_the_skeleton_has_a_bone_for_every_joint_but_the_root(character):
    assert len(bones(character.pose())) == len(character.parts[0].skin.joints) - 1


def test_only_the_rest_pose_source_loses_the_end_of_a_dash(character):
    drawn = {}
    with viewing(character, character.clip_index("dash"), 2.0) as run:
        for source, name in SOURCES.items():
            run.screen.subject.change("bounds_source", source)
            drawn[name] = covered_share(run) > 0.02
    assert [name for name in drawn if not drawn[name]] == ["Rest pose"]


def test_the_camera_follows_a_dash(character):
    with viewing(character, character.clip_index("dash")) as run:
        run.still()
        run.play(1.9)
        assert covered_share(run) > 0.02


def test_a_frozen_camera_keeps_culling_while_the_view_moves(character):
    with viewing(character, character.clip_index("dash"), 0.0) as run:
        viewer = run.screen
        run.still()
        eye = viewer.cameras.orbit.eye
        viewer.on_key("c")
        viewer.on_scroll(-6)
        viewer.subject.playback.seek(2.0)
        red, green, _ = np.array(run.still(), int)[:, 380:].transpose(2, 0, 1)
        assert viewer.stats.visibility.explain(viewer.subject.thing).verdict is Verdict.OUTSIDE
        assert (red > 2.5 * green).sum() > 100
        viewer.on_key("c")
        np.testing.assert_array_equal(viewer.cameras.orbit.eye, eye)


@pytest.mark.parametrize("key", "bjkhlw")
def test_each_overlay_key_changes_the_view(character, key):
    with viewing(character, 0, 0.0) as run:
        before = np.array(run.still())[:, 380:]
        run.screen.on_key(key)
        assert (np.array(run.still())[:, 380:] != before).any(axis=2).sum() > 300


def click(run, point, drift=0.0, button="left"):
    """On where a point of the world is in the main view."""
    viewer, view = run.screen, run.screen.views.main
    x, y, _ = view.camera.project(point, view.rect.size)
    viewer.on_cursor((view.rect.x + x, view.rect.y + y))
    viewer.on_button(button, False)
    viewer.on_drag(Drag(drift, 0.0, button, False))
    viewer.on_button(None, False)
    run.still()


def explanation(run):
    subject = run.screen.subject
    return run.screen.stats.visibility.explain(subject.thing, subject.selected_part)


def cubes(*places_and_sizes):
    nodes = [Node("cube", translation=place, scale=[size] * 3) for place, size in places_and_sizes]
    return Model("cubes", nodes, [Part(f"cube {n}", n, primitive()) for n in range(len(nodes))])


def test_a_click_selects_a_part_and_a_drag_does_not():
    with viewing(cubes(((0, 0, 0), 1), ((0, 2, 0), 1))) as run:
        subject, before = run.screen.subject, run.still()
        click(run, (0, 2, 0), drift=0.001)
        assert (subject.selected_part, "cube 1" in run.screen.title) == (1, True)
        assert run.still().crop((0, 0, 380, 420)) != before.crop((0, 0, 380, 420))
        click(run, (0, 0, 0), drift=0.05)
        click(run, (0, 0, 0), button="right")
        assert subject.selected_part == 1
        click(run, (0, 0, 0))
        assert subject.selected_part == 0
        click(run, (0, 1, 0))
        assert subject.selected_part is None


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-4, 0), (1e4, 0), (1, 1e6)])
def test_the_sun_throws_a_shadow_on_the_ground(scale, offset):
    with viewing(cubes(((offset, 0, 0), scale))) as run:
        run.screen.surroundings.sun_yaw = 90  # so that it falls toward the camera
        shadowed = np.array(run.still(), int)[:, 380:]
        assert explanation(run).casts_into_view
        run.screen.subject.thing.casts_shadow = False
        is_darker = (np.array(run.still(), int)[:, 380:] - shadowed).min(axis=2) > 8
        view, subject = run.screen.views.main, run.screen.subject
        is_model = view.renderer.coverage(subject.scene, view.camera, subject.thing)
        assert (is_darker & ~is_model).sum() > 1500


def test_a_wall_occludes_the_model_and_its_outline_shows_through(character):
    with viewing(character, 0, 0.0) as run:
        run.still()
        run.screen.on_key("w")
        outlined = np.array(run.still())
        assert (explanation(run).verdict, run.screen.subject.occluded) == (Verdict.OCCLUDED, [None])
        assert covered_share(run) == 0
        run.screen.overlays.occluded = run.screen.overlays.bounds = False
        assert (np.array(run.still()) != outlined).any(axis=2)[80:, 380:].sum() > 500
        run.screen.on_key("o")
        run.still()
        assert (explanation(run).verdict, run.screen.subject.occluded) == (Verdict.DRAWN, [])


def test_a_camera_that_has_zoomed_in_backs_off_behind_the_wall(character):
    with viewing(character, 0, 0.0) as run:
        run.still()
        run.screen.on_scroll(20)
        run.screen.on_key("w")
        run.still()
        assert explanation(run).verdict is Verdict.OCCLUDED


def test_the_ground_does_not_cover_blended_parts_beyond_its_middle():
    def red_pixels(alpha_mode):
        model = cubes(((-2, 0, 2), 1), ((2, 0, -2), 1), ((-2, 0, -2), 1))
        material = Material((1, 0, 0), alpha_mode=alpha_mode, unlit=True)
        with viewing(model) as run:
            run.screen.subject.thing.material = material
            run.screen.overlays.bounds = False  # its lines would show through glass
            return (np.array(run.still())[..., :3] == (255, 0, 0)).all(axis=2).sum()

    assert red_pixels("BLEND") == pytest.approx(red_pixels("OPAQUE"), rel=0.01)
    assert red_pixels("OPAQUE") > 1000


def test_a_part_inside_another_is_shown_as_occluded():
    with viewing(cubes(((0, 0, 0), 4), ((0, 0, 0), 0.5))) as run:
        run.screen.on_key("o")
        run.screen.subject.selected_part = 1
        run.still()
        assert (explanation(run).verdict, run.screen.subject.occluded) == (Verdict.OCCLUDED, [1])


def test_zooming_out_changes_the_level_and_its_colour():
    models = [cubes(((0, 0, 0), 1), ((0, 1, 0), 0.1)), cubes(((0, 0, 0), 1))]
    subject = Subject(models[0], lod=levels.lod_of(models, None))
    with run_offscreen(lambda ctx: Viewer(ctx, subject), (760, 420)) as run:
        run.screen.on_key("l")
        for level in (0, 1):
            red, green, _ = run.still().getpixel((570, 230))
            assert (explanation(run).level.level, red > green) == (level, level == 1)
            assert f"level {level}" in str(explanation(run))
            subject.selected_part = None
            click(run, (0, 0, 0))
            assert subject.selected_part == 0
            run.screen.on_scroll(-8)


def test_a_part_that_the_level_lacks_is_neither_drawn_nor_occluded():
    models = [cubes(((0, 0, 0), 1), ((0, 2, 0), 1)), cubes(((0, 2, 0), 1))]
    models[1] = Model("far", models[1].nodes, [Part("cube 1_LOD1", 0, primitive())])
    subject = Subject(models[0], lod=levels.lod_of(models, [0.1]))
    with run_offscreen(lambda ctx: Viewer(ctx, subject), (760, 420)) as run:
        run.screen.on_key("o")
        run.still()
        click(run, (0, 2, 0))
        assert subject.selected_part == 1
        subject.selected_part = 0
        run.still()
        assert (explanation(run).hidden_by, subject.occluded) == ("not in its level", [])


@pytest.mark.parametrize(("scale", "offset"), [(1e-7, 0), (1, 1e7), (1e9, 0)])
def test_a_model_of_any_scale_is_framed(scale, offset):
    nodes = [Node("far", translation=(offset, 0, 0))]
    with viewing(Model("m", nodes, [Part("p", 0, tetrahedron(scale))])) as run:
        assert 0.05 < covered_share(run) < 0.6


def test_a_model_with_no_geometry_takes_every_key_and_source(monkeypatch):
    with viewing(Model("empty", [], [])) as run:
        for key in ("j", "k", "l", "w", "h", "s", "c", "down", "right", "f", "space"):
            run.screen.on_key(key)
        for source in SOURCES:
            run.screen.subject.change("bounds_source", source)
            assert covered_share(run) == 0
        assert len(set(show_every_tab(run, monkeypatch).values())) == 4


def test_every_tab_copes_with_a_large_model_and_odd_names(monkeypatch):
    names = [f"骨##{index} %s\n{'é' * 80}" for index in range(900)]
    nodes = [Node("morphed", weights=[0.0] * 100, target_names=names[:100])]
    nodes += [Node(name, 0, (index / 100, 0, 0)) for index, name in enumerate(names)]
    parts = [Part("p", 0, tetrahedron(morph_positions=np.ones((100, 4, 3), np.float32)))]
    parts += [Part(names[index], index + 1, tetrahedron()) for index in range(83)]
    clips = [Clip(name, 1.0, ()) for name in names[:76]]
    with viewing(Model(names[0], nodes, parts, clips, warnings=names[:5])) as run:
        run.screen.subject.selected_part = 83
        assert len(set(show_every_tab(run, monkeypatch).values())) == len(TABS)


def test_accented_letters_have_glyphs_of_their_own(character, monkeypatch):
    pictures = set()
    with viewing(character) as run:
        for letter in "éü?":
            monkeypatch.setattr(run.screen, "panel", lambda letter=letter: imgui.text(letter))
            pictures.add(run.still().tobytes())
    assert len(pictures) == 3


def test_a_bad_drop_shows_the_error_and_keeps_the_model(character):
    Path("broken.glb").write_bytes(sample_model_path().read_bytes()[:999])
    Path("good.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with viewing(character) as run:
        before = run.still()
        run.screen.on_drop([Path("broken.glb")])
        assert "broken.glb" in run.screen.drop_error
        assert run.screen.subject.model is character
        assert run.still() != before
        run.screen.on_drop([Path("good.mtl"), Path("good.obj")])
        assert run.screen.title.startswith("good.obj")
        assert not run.screen.drop_error
        assert covered_share(run) > 0.02


@pytest.mark.slow
@each_corpus_model()
def test_every_corpus_model_opens_in_view(path):
    with viewing(load_model(path)) as run:
        run.still()
        subject, camera = run.screen.subject, run.screen.views.main.camera
        assert run.screen.stats.visibility.is_visible(subject.thing)
        assert camera.frustum.intersects(subject.pose.exact_bounds())
