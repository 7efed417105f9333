"""The demos and the viewer, in real windows."""

import numpy as np
import pytest

from tests.support.screens import fox_pixels, quad_pixels
from tests.support.xvfb import virtual_display


@pytest.fixture(scope="module")
def display():
    with virtual_display() as display:
        yield display


def changed_pixels(first, second, box):
    return (np.array(first.crop(box)) != np.array(second.crop(box))).any(axis=2).sum()


def paused(window):
    """The title is set after the frame is shown, so the picture is still from then on."""
    window.press("space")
    window.wait_for_title("paused")
    return window.screenshot()


def test_s_makes_the_quad_vanish_and_return(display):
    def is_turned(picture):
        is_quad = quad_pixels(picture)
        return is_quad[200:400, 340].all() and not is_quad[200:400, 720:].any()

    with display.launch("-m", "app", "demo", "--stale") as window:
        window.wait_for_title("stale bounds")
        window.wait_for_picture(lambda picture: quad_pixels(picture).sum() > 100_000)
        # On a busy machine the pause may come too late, and then the next loop will do.
        while True:
            window.wait_for_picture(lambda picture: not quad_pixels(picture).any())
            if not quad_pixels(paused(window)).any():
                break
            window.press("space")
        window.press("s")
        window.wait_for_title("recomputed bounds")
        assert is_turned(window.screenshot())
        window.press("s")
        window.wait_for_title("stale bounds")
        assert not quad_pixels(window.screenshot()).any()
        window.press("Escape")
        assert (window.wait_for_exit(), window.output) == (0, "")


def test_a_bad_index_is_shown_refused_while_the_mesh_stays(display):
    card, view = (0, 80, 340, 190), (340, 0, 1280, 720)
    with display.launch("-m", "app", "demo") as window:
        window.wait_for_title("recomputed bounds")
        window.wait_for_picture(lambda picture: quad_pixels(picture).sum() > 20_000)
        before = paused(window)
        window.press("i")
        after = window.wait_for_picture(lambda now: changed_pixels(before, now, card) > 5000)
    assert quad_pixels(after).any()
    assert changed_pixels(before, after, view) == 0


def test_the_mouse_sculpts_the_terrain(display):
    # Clear of the scripted ridge, and of the ring that follows the cursor once the drag is over.
    patch = (480, 520, 560, 600)
    with display.launch("-m", "app", "demo", "terrain") as window:
        window.press("b")
        before, title = paused(window), window.title
        window.drag((520, 560), (530, 560))
        window.move(100, 700)
        window.wait_for(lambda: window.title != title, "a new revision")
        window.wait_for_picture(lambda now: changed_pixels(before, now, patch) > 3000)


def test_the_viewer_loses_a_dashing_fox_with_rest_bounds_and_its_panel_mends_that(display):
    with display.launch("-m", "app", "view", "--clip", "dash", "--time", "1.9") as window:
        window.wait_for_picture(lambda picture: fox_pixels(picture).sum() > 5000)
        window.press("s")
        window.wait_for_title("fixed bounds")
        window.wait_for_picture(lambda picture: fox_pixels(picture).sum() < 200)
        window.click(225, 86)  # the Bounds tab
        window.wait_for_picture(lambda picture: picture.getpixel((250, 174)) == (0x2C, 0x55, 0x85))
        window.click(150, 197)
        window.wait_for_title("follow the root")
        window.wait_for_picture(lambda picture: fox_pixels(picture).sum() > 5000)
