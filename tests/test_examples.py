"""The scripts in examples/, and the code samples in the manual."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.requirements import unavailable
from tests.support.screens import fox_pixels
from tests.support.xvfb import environment_without_display, virtual_display

ROOT = Path(__file__).parent.parent
EXPECTED = {
    "procedural_mesh": r" 1 m: Culled.*left plane.*\n 5 m: Culled.*\n20 m: Drawn",
    "animated_model": r"Culled: its fixed bounds.*sticks out.*\nDrawn: its live bounds",
    "own_shading": r"0% burnt: the fox covers (\d+) .*\n20% burnt: the fox covers (?!\1 )[1-9]",
    "own_renderer": r"1: drew 1 of 11, covering [1-9].*\n.*drew 3 of 11.*\n.*drew 5 of 11",
    "shared_frame": r"fox hides [1-9]\d{3} pixels.*\n.*ribbon hides [1-9]\d{3} pixels",
    "cull_for_pygfx": r"(yaw.*drew [1-3]\d of 120, and lost 0 pixels\n){3}",
    "game": r"see game.png: [1-9]\d bricks fly",
}
SLOW = ("cull_for_pygfx", "game")
SAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_script(script, folder):
    command, env = [sys.executable, script], environment_without_display()
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def require_pygfx():
    """Asked in another process, since wgpu looks for adapters with GL contexts of its own."""
    ask = "import pygfx; pygfx.renderers.wgpu.get_shared()"
    answer = subprocess.run([sys.executable, "-c", ask], capture_output=True, text=True)
    if answer.returncode:
        reason = answer.stderr.strip().splitlines()[-1].strip()
        unavailable(f"pygfx, with a GPU or mesa-vulkan-drivers ({reason})")


@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(script.stem, marks=[pytest.mark.slow] * (script.stem in SLOW))
        for script in sorted((ROOT / "examples").glob("*.py"))
    ],
)
def test_an_example_prints_what_it_promises(name, tmp_path):
    if name == "cull_for_pygfx":
        require_pygfx()
    if name == "game" and sys.platform != "linux":
        pytest.skip("other systems always have a display, so the game would wait for a player")
    assert re.search(EXPECTED[name], run_script(ROOT / "examples" / f"{name}.py", tmp_path))


@pytest.mark.slow
def test_the_game_can_be_played():
    """The player greets a fox, is stopped by the wall, breaks it, and runs through."""

    def bricks(picture):
        red, green, blue = np.array(picture, int).transpose(2, 0, 1)
        return (red > 90) & (abs(green / red.clip(1) - 0.56) < 0.06) & (blue > 0.7 * green)

    def most_central(mask):
        """Of the pixels well within `mask`, the one nearest the middle of the picture."""
        shifts = [(y, x) for y in (-3, 0, 3) for x in (-3, 0, 3)]
        pixels = np.argwhere(np.all([np.roll(mask, shift, (0, 1)) for shift in shifts], axis=0))
        return pixels[np.linalg.norm(pixels - np.divide(mask.shape, 2), axis=1).argmin()][::-1]

    def depth():
        return int(re.search(r"at -?\d+, (-?\d+)", window.title)[1])

    with virtual_display() as display, display.launch(ROOT / "examples" / "game.py") as window:
        window.wait_for_title("click something")
        picture = window.wait_for_picture(lambda picture: bricks(picture).sum() > 5000)
        is_fur = fox_pixels(picture)
        is_fur[:, picture.width // 4 :] = False
        window.click(*most_central(is_fur))
        window.wait_for_title("a fox, ")

        with window.holding("w"):
            window.wait_for(lambda: depth() <= -6, "the player to reach the wall")
            window.click(picture.width // 2, picture.height - 1)
            window.wait_for_title("the path, ")
            assert depth() == -6
            window.click(*most_central(bricks(window.screenshot())))
            window.wait_for_title("bricks fly")
            window.wait_for(lambda: depth() <= -9, "the player to run through the gap")
        window.press("Escape")
        assert (window.wait_for_exit(), window.output) == (0, "")


@pytest.mark.usefixtures("gl")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if SAMPLE.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_a_pages_samples_run_in_order_and_print_what_they_show(page, tmp_path):
    """A comment that starts with `#>` shows a line of output."""
    code = "\n".join(SAMPLE.findall(page.read_text("utf-8")))
    (tmp_path / "page.py").write_text(code, "utf-8")
    printed = run_script("page.py", tmp_path).splitlines()
    if shown := re.findall(r"#> (.*)", code):
        assert printed == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
