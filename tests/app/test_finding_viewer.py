"""`cullproof view --engine`: the viewer that opens on a finding."""

import argparse
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from app.audit.flags import ENGINE_NAMES
from app.cli import main
from app.commands import view
from app.sample import sample_model_path
from app.shell.offscreen import run_offscreen
from app.ui import widgets
from app.viewer.finding.case import Case
from app.viewer.finding.opening import open_case
from app.viewer.finding.panel import verdict
from app.viewer.finding.screen import FindingViewer
from app.viewer.finding.vantage import find_vantage
from meshcore import Bounds, load_model
from meshcore.audit import audit_file
from meshcore.audit.results import Outline
from tests.support.characters import character, clip_file
from tests.support.requirements import each_corpus_model
from tests.support.screens import fox_pixels, require_opengl
from tests.support.xvfb import virtual_display


@pytest.fixture(autouse=True)
def _alone_in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def case_of(*words):
    view.add_arguments(parser := argparse.ArgumentParser())
    args = parser.parse_args(list(map(str, words)))
    return open_case(str(args.file or sample_model_path()), args)


def viewing(case, size=(760, 420)):
    require_opengl()
    return run_offscreen(lambda ctx: FindingViewer(ctx, case), size)


def mesh_pixels(run):
    run.still()
    main_view, case = run.screen.views.main, run.screen.case
    return main_view.renderer.coverage(case.scene, main_view.camera, case.mesh_thing).sum()


def assert_sees_only_the_mesh(camera, points, outline):
    """Works in clip space, so that it shares nothing with the viewer's own test."""

    def clip_space(world):
        return np.column_stack((world, np.ones(len(world)))) @ camera.view_projection

    seen = clip_space(points)
    assert (np.abs(seen[:, :3]) < seen[:, 3:]).all(axis=1).any()
    directions = np.random.default_rng(0).normal(size=(4000, 1, 3))
    directions /= np.linalg.norm(directions, axis=2, keepdims=True)
    x, y, _, w = clip_space((outline.points + outline.radius * directions).reshape(-1, 3)).T
    assert any((side > w).all() for side in (x, -x, y, -y))


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10_000),
    is_sphere=st.booleans(),
    is_upright=st.booleans(),
    gap=st.sampled_from([1e-3, 0.05, 1, 100]),
    scale=st.sampled_from([1e-3, 1, 1e4]),
    aspect=st.sampled_from([0.5, 1, 2.2]),
)
def test_a_camera_sees_a_vertex_that_has_left_any_volume_on_any_side(
    seed, is_sphere, is_upright, gap, scale, aspect
):
    random = np.random.default_rng(seed)
    axes = np.eye(3) if is_upright else np.linalg.qr(random.normal(size=(3, 3)))[0]
    axes = scale * random.permutation(axes) * random.choice([-1, 1])
    center = random.normal(size=3) * scale
    corners = Bounds((-1, -1, -1), (1, 1, 1)).corners() @ axes + center
    outline = Outline((tuple(center),), scale) if is_sphere else Outline(tuple(map(tuple, corners)))
    escaped = (1 + gap, 0, 0) if is_sphere else (1 + gap, *random.uniform(-0.9, 0.9, 2))
    points = np.vstack((random.uniform(-0.5, 0.5, (20, 3)), escaped)) @ axes + center
    orbit = find_vantage(points, outline, aspect, 2 * scale)
    assert_sees_only_the_mesh(orbit.camera(aspect), points, outline)
    assert find_vantage(points[:-1], outline, aspect, 2 * scale) is None


@pytest.mark.parametrize("engine", ENGINE_NAMES)
def test_it_opens_on_the_vanishing_and_the_fix_brings_the_mesh_back(engine):
    finding = audit_file(sample_model_path(), engines=[engine]).findings[0]
    with viewing(case := case_of("--engine", engine)) as run:
        assert mesh_pixels(run) == 0
        assert verdict(case)[0] == "Culled while in view"
        assert case.finding == finding
        np.testing.assert_allclose(case.outline.points, finding.outline.points, atol=1e-9)
        assert case.overshoot() == pytest.approx(finding.worst.overshoot)
        camera = run.screen.views.main.camera
        assert_sees_only_the_mesh(camera, case.points, finding.outline)

        run.screen.on_key("x")
        assert mesh_pixels(run) > 20
        assert verdict(case)[0] == "Drawn"
        np.testing.assert_array_equal(run.screen.views.main.camera.eye, camera.eye)


def test_the_keys_go_to_another_mesh_and_back_to_the_vanishing(monkeypatch):
    with viewing(case := case_of("--engine", "threejs", "--mesh", "fox (fur)")) as run:
        run.screen.on_key("down")
        assert (case.finding.name, mesh_pixels(run)) == ("fox (clothes)", 0)
        run.screen.on_scroll(-30)
        assert mesh_pixels(run) > 0
        assert verdict(case)[0] == "Drawn, by luck"
        run.screen.on_key("f")
        assert mesh_pixels(run) == 0
        pictures = {run.still().tobytes()}
        run.screen.on_key("w")
        for tab in ("Meshes", "Clips", "Fix"):
            monkeypatch.setattr(widgets, "tab_bar", lambda *_, tab=tab: tab)
            pictures.add(run.still().tobytes())
        assert len(pictures) == 4


def test_clips_from_another_file_play_with_and_without_an_engine(tmp_path):
    require_opengl()
    words = [character(tmp_path / "hero.glb"), "--clips", clip_file(tmp_path / "run.glb", run=9)]
    assert case_of(*words, "--engine", "threejs").finding.worst.clip_name == "run"
    for clip in ("run", "run (in place)"):
        more = ["--also-in-place", "--clip", clip, "--time", "1", "--screenshot", f"{clip}.png"]
        assert main(["view", *words, *more]) == 0
    assert Path("run.png").read_bytes() != Path("run (in place).png").read_bytes()


def test_a_recording_shows_the_mesh_without_the_fix_and_with_it(monkeypatch):
    require_opengl()
    monkeypatch.setattr("app.shell.offscreen.FRAME_RATE", 0.5)  # to keep the test short
    assert main(["view", "--engine", "threejs", "--mesh", "24:0", "--record", "fix.webp"]) == 0
    with Image.open("fix.webp") as recording:
        before = fox_pixels(recording).sum()
        recording.seek(1)
        assert fox_pixels(recording).sum() > before + 2000


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--engine threejs --mesh tail", "no finding for the mesh 'tail'; those with one are 24:2"),
        ("--engine threejs --threshold 9", "has no finding in three.js"),
        ("--engine threejs --clip waltz", "no clip 'waltz'"),
        ("--engine threejs --clips gone.glb", "gone.glb"),
        ("--engine threejs --fixes gone.json", "no fixes file gone.json"),
        ("--engine threejs --stale", "cannot go with --stale"),
        ("--mesh 24:0", "needs --engine"),
        ("--clips gone.glb", "gone.glb"),
    ],
)
def test_bad_input_is_one_message(capsys, words, cause):
    assert main(["view", *words.split(), "--screenshot", "a.png"]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


@pytest.mark.slow
def test_x_applies_the_fix_in_a_real_window():
    def fur(picture):
        return fox_pixels(picture)[: picture.height // 2].sum()

    words = ("-m", "app", "view", "--engine", "threejs", "--mesh", "fox (fur)")
    with virtual_display() as display, display.launch(*words) as window:
        window.wait_for_title("without the fix")
        window.press("x")
        window.wait_for_title("with the fix")
        window.wait_for_picture(lambda picture: fur(picture) > 3000)
        window.press("x")
        window.wait_for_picture(lambda picture: fur(picture) < 300)
        window.press("Escape")
        assert window.wait_for_exit() == 0


@pytest.mark.slow
@each_corpus_model()
def test_every_engines_worst_corpus_finding_vanishes_and_is_mended(path):
    report, model = audit_file(path, engines=ENGINE_NAMES), load_model(path)
    assert report.error is None
    for finding in {each.engine: each for each in reversed(report.findings)}.values():
        case = Case(model, [finding], finding)
        camera = find_vantage(case.points, case.outline, 2.0, case.size).camera(2.0)
        assert_sees_only_the_mesh(camera, case.points, finding.outline)
        case.is_fixed = True
        case.cull(camera.frustum)
        assert not case.is_culled
