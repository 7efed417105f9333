import signal
import subprocess
import sys

import pytest

from tests.support.probe_screen import GROUND, SKY, STALE_SKY, ProbeScreen
from tests.support.xvfb import REPOSITORY, environment_without_display, virtual_display

PROBE = ("-m", "tests.support.probe_screen")
PANEL = (0x17, 0x1A, 0x22)
ASK = ("-c", "from app.shell.window import has_display; print(has_display())")


@pytest.fixture(scope="module")
def display():
    with virtual_display() as display:
        yield display


@pytest.fixture
def window(display):
    with display.launch(*PROBE, finds_controls=True) as window:
        window.wait_for_picture(lambda picture: picture.getpixel((600, 100)) == SKY)
        yield window


def python(arguments, env):
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=env, cwd=REPOSITORY, capture_output=True, text=True)


def test_a_key_changes_the_picture_and_the_title(window):
    assert window.title == "probe: recomputed bounds"
    window.press("s")
    window.wait_for_title("stale bounds")
    window.wait_for_picture(lambda picture: picture.getpixel((600, 100)) == STALE_SKY)


def test_keys_arrive_by_name(window):
    window.press("ctrl+b", "space", "Left", "bracketleft", "3", "F2")
    window.wait_for_output("key f2")
    keys = [line[4:] for line in window.output.splitlines() if line.startswith("key ")]
    assert keys == ["space", "left", "[", "3", "f2"]


def test_escape_closes_the_screen_with_no_gl_error(window):
    window.press("Escape")
    assert window.wait_for_exit() == 0
    assert "closed GL_NO_ERROR" in window.output


def test_an_interrupt_closes_the_screen(window):
    window.process.send_signal(signal.SIGINT)
    assert window.wait_for_exit() != 0
    assert "closed" in window.output


@pytest.mark.parametrize(("width", "height", "panel"), [(1300, 900, 340), (400, 300, 200)])
def test_the_picture_fills_a_resized_window(window, width, height, panel):
    window.resize(width, height)
    expected = {(width - 1, 0): SKY, (panel, height - 1): GROUND, (1, height - 1): PANEL}
    window.wait_for_picture(
        lambda picture: (
            picture.size == (width, height)
            and all(picture.getpixel(point) == color for point, color in expected.items())
        )
    )


def test_the_mouse_reaches_the_screen_only_outside_the_panel(window):
    panel, (width, height) = ProbeScreen.panel_width, window.screenshot().size
    start, end = (panel + 60, height // 2), (panel + 60 + height // 4, height // 2 - height // 10)
    assert end[0] < width
    window.drag(start, end, button=3)
    window.scroll(1)
    window.drag((panel // 3, height - 20), (panel // 2, height - 10))
    window.scroll(-1)
    window.press("z")
    window.wait_for_output("key z")
    lines = window.output.splitlines()
    assert [line for line in lines if line.startswith(("drag", "scroll"))] == [
        "drag right 0.25 -0.10",
        "scroll 1.0",
    ]
    assert f"cursor ({end[0]:.1f}, {end[1]:.1f})" in lines
    assert lines[-2] == "cursor None"


def test_typing_in_a_field_does_not_reach_the_screen(window):
    window.click_on("Name")
    window.wait_for_output("editing")
    window.press("s", "x", "BackSpace", "o")
    window.wait_for_output("typed so")
    assert "key " not in window.output


# Xvfb has no window manager, file manager or HiDPI screen, so these three stand in for glfw.
def probe_after(setup):
    return "-c", f"import glfw, runpy\n{setup}\nrunpy.run_module({PROBE[1]!r}, run_name='__main__')"


def test_dropped_files_reach_the_screen(display):
    setup = "glfw.set_drop_callback = lambda window, drop: drop(window, ['a b.glb', 'c.obj'])"
    with display.launch(*probe_after(setup)) as window:
        window.wait_for_output("drop a b c")


def test_drawing_resumes_after_the_window_had_no_size(display):
    setup = (
        "real, sizes = glfw.get_framebuffer_size, iter([(0, 0)] * 5)\n"
        "glfw.get_framebuffer_size = lambda window: next(sizes, None) or real(window)"
    )
    with display.launch(*probe_after(setup)) as window:
        window.wait_for_picture(lambda picture: picture.getpixel((600, 100)) == SKY)


def test_the_panel_doubles_on_a_screen_of_twice_the_density(display):
    with display.launch(*probe_after("glfw.get_window_content_scale = lambda _: (2, 2)")) as window:
        window.resize(1500, 900)
        window.wait_for_picture(
            lambda picture: [picture.getpixel((x, 1)) for x in (679, 680)] == [PANEL, SKY]
        )


def test_a_live_display_is_found(display):
    assert python(ASK, display.env).stdout == "True\n"


def test_a_dead_display_counts_as_none():
    with virtual_display() as display:
        env = display.env | {"DISPLAY": f"{display.name}.7"}  # a screen that it does not have
        answer = python(ASK, env)
    assert (answer.stdout, answer.stderr) == ("False\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_a_usage_error():
    assert "UsageError: there is no display" in python(PROBE, environment_without_display()).stderr


def test_a_display_without_opengl_says_what_to_install():
    with virtual_display(options=("-extension", "GLX")) as display:
        message = python(PROBE, display.env).stderr.splitlines()[-1]
    assert "OpenGLUnavailableError" in message
    assert "Install" in message
