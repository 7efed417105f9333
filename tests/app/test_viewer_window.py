"""The viewer in a real window. Controls are found by their labels, and the fox by its colour."""

import numpy as np
import pytest

from tests.support.screens import fox_pixels
from tests.support.xvfb import virtual_display

pytestmark = pytest.mark.slow


@pytest.fixture
def window():
    words = ("-m", "app", "view", "--clip", "dash", "--time", "1.9")
    with virtual_display() as display, display.launch(*words, finds_controls=True) as window:
        window.wait_for_picture(lambda picture: fox_pixels(picture).sum() > 5000)
        yield window


def test_rest_bounds_lose_a_dashing_fox_and_the_panel_mends_that(window):
    window.press("s")
    window.wait_for_title("fixed bounds")
    window.wait_for_picture(lambda picture: fox_pixels(picture).sum() < 200)
    window.click_on("Bounds")
    window.click_on("Rest pose, moved by the root")
    window.wait_for_title("follow the root")
    window.wait_for_picture(lambda picture: fox_pixels(picture).sum() > 5000)


def test_a_click_selects_a_part_and_one_on_the_sky_lets_go(window):
    picture = window.screenshot()
    is_fur = fox_pixels(picture)
    y = is_fur.sum(axis=1).argmax()
    window.click(np.flatnonzero(is_fur[y])[is_fur[y].sum() // 3], y)
    window.wait_for_title("fox (fur)")
    window.click(picture.width - 2, 1)
    window.wait_for(lambda: "fox (fur)" not in window.title, "no selection")


def test_the_wall_switch_occludes_the_fox(window):
    window.click_on("View")
    window.click_on("A wall in front of the model (W)")
    window.wait_for_picture(lambda picture: fox_pixels(picture).sum() < 200)
    window.press("Escape")
    assert (window.wait_for_exit(), window.output) == (0, "")
