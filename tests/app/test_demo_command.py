import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from app.cli import main
from app.demos import DEMOS
from app.demos.comparison import Comparison
from app.demos.quad import QuadDemo
from tests.support.screens import quad_pixels, require_opengl
from tests.support.xvfb import REPOSITORY, environment_without_display

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="others always have a display")


@pytest.fixture(autouse=True)
def _alone_in_a_folder(tmp_path, monkeypatch):
    require_opengl()
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def report(capsys):
    def run(*words):
        assert main(["demo", *words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_recomputed_bounds_keep_the_quad(report):
    fields = report("--screenshot", "kept.png")
    mesh_pixels = fields.pop("mesh_pixels")
    bounds = {"min": [-3, -1, 0], "max": [3, 2, 0]}
    assert fields == {"schema": 1, "bounds": bounds, "drawn": True}
    # The picture has the box's lines over the quad's rim, and a small quad in the outside view.
    assert quad_pixels(Image.open("kept.png")).sum() == pytest.approx(mesh_pixels, rel=0.12)
    assert mesh_pixels > 50_000


def test_stale_bounds_lose_the_quad(report):
    bounds = {"min": [-0.5, -0.5, 0], "max": [0.5, 0.5, 0]}
    expected = {"schema": 1, "bounds": bounds, "drawn": False, "mesh_pixels": 0}
    assert report("--stale", "--screenshot", "lost.png") == expected
    picture = Image.open("lost.png")
    assert not quad_pixels(picture).any()
    red, green, _ = np.array(picture, int)[420:, 880:].transpose(2, 0, 1)
    assert (red > 2 * green).sum() > 200  # its wireframe, from outside


def test_json_alone_writes_no_file(report):
    assert report()["drawn"]
    assert not list(Path().iterdir())


def test_the_fox_vanishes_only_with_its_rest_box(report):
    fields = report("montage", "--compare")
    assert (fields["stale"]["drawn"], fields["stale"]["mesh_pixels"]) == (False, 0)
    assert fields["recomputed"]["mesh_pixels"] > 1000
    assert fields["recomputed"]["bounds"]["min"][2] > fields["stale"]["bounds"]["max"][2]


def test_waves_have_holes_only_when_bounds_ignore_the_shader(report):
    fields = report("waves", "--compare")
    assert fields["stale"]["missing_pixels"] > 1000
    kept = fields["recomputed"]
    assert kept["missing_pixels"] == 0
    assert fields["stale"]["tiles_drawn"] < kept["tiles_drawn"] < kept["tiles"]
    assert 1 < kept["measured_offset"] <= kept["declared_offset"]


def test_the_crowd_is_culled_and_instanced(report):
    fields = report("crowd")
    assert (fields["characters"], fields["props"]) == (1000, 100_000)
    assert 20 < fields["characters_drawn"] < 200
    assert 100 < fields["props_drawn"] < 5000
    assert fields["draw_calls"] < 10
    assert fields["triangles"] < 1500 * fields["characters_drawn"]  # The finest fox has 3,372.
    assert fields["seconds"].keys() == {"bounds", "cull", "draw"}


def test_the_scripted_brush_outgrows_only_the_stale_box(report):
    fields = report("terrain", "--compare")
    live = fields["recomputed"]
    assert live["vertices"] == 1_000_000
    assert 0 < live["vertices_in_last_edit"] < 100_000
    assert live["bounds"] == live["mesh_bounds"]
    assert live["bounds"]["max"][1] > fields["stale"]["bounds"]["max"][1] + 3


@pytest.mark.slow
def test_the_city_loses_a_shadow_under_stale_bounds_and_nothing_otherwise(report):
    fields = report("city", "--compare", "--screenshot", "city.png")
    stale, live = fields["stale"], fields["recomputed"]
    assert (live["balloon_casts_shadow"], live["missing_pixels"]) == (True, 0)
    assert not stale["balloon_casts_shadow"]
    assert stale["missing_pixels"] > 5000
    assert 9500 < live["objects"] < 10_500
    assert sum(live["buildings"].values()) > 3000
    assert live["occluded"] > live["drawn"] > live["characters_drawn"] > 10
    assert Image.open("city.png").size == Comparison.size


@pytest.mark.parametrize(
    "name",
    ["quad", *(pytest.param(n, marks=pytest.mark.slow) for n in ("montage", "waves", "terrain"))],
)
def test_a_small_demo_never_waits_for_numba(name):
    script = "import sys; from app.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "demo", name, "--json"]
    env = environment_without_display() | {"CULLPROOF_KERNELS": "", "PYTHONPATH": str(REPOSITORY)}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    modules = done.stdout.splitlines()[-1].split()
    assert "moderngl" in modules
    assert "numba" not in modules


@pytest.mark.parametrize("name", ["loop.webp", "loop.gif"])
def test_a_recording_shows_the_bug_beside_the_fix(monkeypatch, name):
    # Every twentieth frame, to keep the test short.
    monkeypatch.setattr("app.shell.offscreen.FRAME_RATE", 1.25)
    assert main(["demo", "--compare", "--record", name]) == 0
    with Image.open(name) as recording:
        frames = [quad_pixels(frame) for frame in ImageSequence.Iterator(recording)]
    left, right = np.array([[half.sum() for half in np.hsplit(frame, 2)] for frame in frames]).T
    assert 0 < right[0] < right.max() / 10  # It starts as a small triangle.
    assert left.max() > right.max() / 2
    assert ((left < 50) & (right > 10_000)).any()
    assert QuadDemo.loop_seconds * 1.25 >= len(frames) > 3


@linux_only
def test_with_no_display_both_modes_go_in_one_picture(capsys):
    assert main(["demo"]) == 0
    message, path = capsys.readouterr().out.splitlines()
    assert "no display" in message
    assert Path(path) == Path.cwd() / "cullproof-demo.png"
    stale, recomputed = np.hsplit(quad_pixels(Image.open(path)), 2)
    assert not stale.any()
    assert recomputed.sum() > 10_000


@linux_only
def test_a_picture_that_cannot_go_here_goes_in_a_temporary_folder(capsys, monkeypatch, tmp_path):
    Path("cullproof-demo.png").mkdir()  # Permissions would not stop root.
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert main(["demo"]) == 0
    path = Path(capsys.readouterr().out.splitlines()[-1])
    assert path.parent.parent == tmp_path
    assert quad_pixels(Image.open(path)).any()


@linux_only
def test_with_no_opengl_it_says_what_to_install():
    env = environment_without_display() | {"__EGL_VENDOR_LIBRARY_FILENAMES": "no-driver.json"}
    env["GLCONTEXT_LINUX_LIBX11"] = "no-library.so"  # or the fallback would try display :0
    command = [sys.executable, "-m", "app", "demo"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "apt-get install" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--screenshot", "a.jpg"], "must end in .png"),
        (["--screenshot", "a.png", "--record", "missing/a.webp"], "there is no folder"),
        (["lava"], list(DEMOS)[-1]),
    ],
)
def test_bad_usage_writes_nothing(capsys, words, cause):
    assert main(["demo", *words]) == 2
    assert cause in capsys.readouterr().err
    assert not list(Path().iterdir())
