import numpy as np
import pytest
from PIL import Image, ImageSequence
from slimgui import imgui

from app.shell.canvas import Rect
from app.shell.offscreen import run_offscreen
from app.ui import widgets
from renderer.gpu.context import OpenGLUnavailableError, create_headless_context
from tests.support.probe_screen import GROUND, INSET, SKY, ProbeScreen
from tests.support.requirements import unavailable


@pytest.fixture(scope="module", autouse=True)
def _opengl():
    try:
        create_headless_context().release()
    except OpenGLUnavailableError as error:
        unavailable(str(error))


def test_views_land_upright_in_their_rectangles_though_they_share_a_texture():
    with run_offscreen(ProbeScreen, (800, 600)) as run:
        picture = run.still()
        assert run.screen.ctx.error == "GL_NO_ERROR"
    assert run.screen.closed
    assert picture.getpixel((340, 0)) == picture.getpixel((799, 0)) == SKY
    assert picture.getpixel((340, 599)) == GROUND
    assert picture.getpixel((700, 550)) == (*INSET[:2], 0)


def test_the_first_still_already_shows_the_settled_panel_and_captions():
    with run_offscreen(ProbeScreen, (800, 300)) as run:
        first, second = np.array(run.still()), np.array(run.still())
    is_text = (first > 200).all(axis=2)
    assert is_text[:, :340].sum() > 100
    assert is_text[:50, 340:].sum() > 20
    np.testing.assert_array_equal(first, second)


def test_a_frame_of_one_pixel_is_drawn():
    with run_offscreen(ProbeScreen, (1, 1)) as run:
        assert run.still().size == (1, 1)
        assert run.screen.ctx.error == "GL_NO_ERROR"


@pytest.mark.parametrize("name", ["a##b", "a###b", "ends#", "%s%n%d", "nul\0tail", "bad\udcff"])
@pytest.mark.parametrize("show", [widgets.text, lambda name: imgui.button(widgets.label(name))])
def test_no_part_of_a_name_is_hidden(name, show):
    widths = []

    class Names(ProbeScreen):
        def panel(self):
            widths.clear()
            for length in range(1, len(name) + 1):
                show(name[:length])
                widths.append(imgui.get_item_rect_size()[0])

    with run_offscreen(Names, (800, 300)) as run:
        run.still()
    assert (np.diff(widths) > 0).all()


def test_a_mistake_in_a_panel_surfaces_and_still_closes_the_screen():
    class Broken(ProbeScreen):
        def panel(self):
            raise KeyError("oops")

    with pytest.raises(KeyError, match="oops"), run_offscreen(Broken) as run:
        run.still()
    assert run.screen.closed


@pytest.mark.parametrize("name", ["loop.webp", "loop.GIF"])
def test_a_recording_holds_one_loop_at_25_frames_a_second(tmp_path, name):
    with run_offscreen(ProbeScreen, (800, 600)) as run:
        run.record(tmp_path / name)
    with Image.open(tmp_path / name) as recording:
        assert recording.info["loop"] == 0
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(recording)]
    assert [frame.info["duration"] for frame in frames] == [40] * 5
    clock = [frame.getpixel((700, 550))[2] for frame in frames]
    assert clock == pytest.approx([0, 40, 80, 120, 160], abs=8)


def test_stacked_views_tile_their_parent():
    assert Rect(5, 10, 50, 101).stack(0.6) == (Rect(5, 10, 50, 61), Rect(5, 71, 50, 40))


def test_a_rectangle_holds_its_top_left_edge_but_not_its_bottom_right():
    rect = Rect(10, 5, 20, 10)
    assert rect.contains((10, 5))
    assert not rect.contains((30, 5))
    assert not rect.contains((10, 15))
