"""The demos, in real windows. Pictures are compared by what they show, wherever that is."""

import numpy as np
import pytest

from app.demos.demo import Demo
from tests.support.screens import quad_pixels
from tests.support.xvfb import virtual_display

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def display():
    with virtual_display() as display:
        yield display


def panel_and_view(picture):
    return np.hsplit(np.array(picture, int), [Demo.panel_width])


def changed_shares(first, second):
    """The share of the panel's pixels that differ, and of the view's."""
    pairs = zip(panel_and_view(first), panel_and_view(second), strict=True)
    return [(one != other).any(axis=2).mean() for one, other in pairs]


def middle_of_the_view(picture):
    return (Demo.panel_width + picture.width) // 2, picture.height // 2


def paused(window):
    """The title is set after the frame is shown, so the picture is still from then on."""
    window.press("space")
    window.wait_for_title("paused")
    return window.screenshot()


def test_s_makes_the_quad_vanish_and_return(display):
    def is_turned(picture):
        """The quad is cut by the view's left edge, and most of the view is empty."""
        is_quad = quad_pixels(picture)[:, Demo.panel_width :]
        return is_quad[:, 0].mean() > 0.25 > is_quad.mean()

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
    with display.launch("-m", "app", "demo") as window:
        window.wait_for_title("recomputed bounds")
        window.wait_for_picture(lambda picture: quad_pixels(picture).sum() > 20_000)
        before = paused(window)
        window.press("i")
        after = window.wait_for_picture(lambda now: changed_shares(before, now)[0] > 0.02)
    assert quad_pixels(after).any()
    assert changed_shares(before, after)[1] == 0


def test_the_mouse_sculpts_the_terrain(display):
    with display.launch("-m", "app", "demo", "terrain") as window:
        window.press("b")
        before, title = paused(window), window.title
        x, y = middle_of_the_view(before)
        window.drag((x, y), (x + 10, y))
        window.move(Demo.panel_width // 2, y)  # so that the brush's ring is not drawn
        window.wait_for(lambda: window.title != title, "a new revision")
        window.wait_for_picture(lambda now: changed_shares(before, now)[1] > 0.015)


def test_the_city_answers_each_of_its_keys(display):
    def after(key, title):
        window.press(key)
        window.wait_for(lambda: title in window.title, f"{title!r} in the title")
        return window.screenshot()

    with display.launch("-m", "app", "demo", "city") as window:
        paused(window)
        window.press("b")
        start = after("o", "no occlusion")
        unshadowed = after("h", "no shadows")
        finest = after("l", "no levels of detail")
        darkening = panel_and_view(unshadowed)[1] - panel_and_view(start)[1]
        assert (darkening.min(axis=2) > 20).mean() > 0.03
        assert 0.005 < changed_shares(unshadowed, finest)[1] < 0.2
        window.press("l", "h", "o")
        for key in ("Left", "v", "m"):
            before = window.screenshot()
            window.press(key)
            window.wait_for_picture(lambda now, then=before: changed_shares(then, now)[1] > 0.4)
        window.press("Escape")
        assert window.wait_for_exit() == 0
        assert "Traceback" not in window.output
