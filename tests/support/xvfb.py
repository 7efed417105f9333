"""Drives a real window, in a subprocess, on a private X server.

with virtual_display() as display, display.launch("-m", "app", "demo") as window:
    window.press("s")
    window.wait_for_title("stale bounds")
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from PIL import ImageGrab

from tests.support.requirements import unavailable

REPOSITORY = Path(__file__).parents[2]
PATIENCE = 60  # seconds; only a failing test waits this long


def wait_until(condition, what):
    """Poll until `condition()` is truthy, and return its value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def environment_without_display():
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE")
    return {name: value for name, value in os.environ.items() if name not in hidden}


@contextmanager
def virtual_display(size=(1600, 1000), options=()):
    """Run Xvfb on a free display. `options` are more arguments for it."""
    for tool in ("Xvfb", "xdotool"):
        if not shutil.which(tool):
            unavailable(f"{tool} is not installed")
    # With -displayfd the server picks a free number, and prints it once it is ready.
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", *options]
    command += ["-screen", "0", f"{size[0]}x{size[1]}x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            number = server.stdout.readline().decode().strip()
            assert number, "Xvfb did not start"
            yield Display(f":{number}")
        finally:
            server.terminate()


class Display:
    def __init__(self, name):
        self.name = name
        self.env = environment_without_display() | {
            "DISPLAY": name,
            "PYGLFW_LIBRARY_VARIANT": "x11",
        }

    def xdotool(self, *words, check=True):
        command = ["xdotool", *map(str, words)]
        done = subprocess.run(
            command, env=self.env, capture_output=True, text=True, timeout=PATIENCE, check=check
        )
        return done.stdout.strip()

    @contextmanager
    def launch(self, *python_arguments, cwd=REPOSITORY, finds_controls=False):
        """Run Python with these arguments, and yield its window once that is on screen.

        `finds_controls` is for `Window.control`. The arguments must then start with "-m".
        """
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder) / "output"
            if finds_controls:
                reporter = "-m", "tests.support.report_controls", log.with_name("controls")
                python_arguments = (*reporter, *python_arguments)
            with log.open("wb") as stream:
                process = subprocess.Popen(
                    [sys.executable, *map(str, python_arguments)],
                    cwd=cwd,
                    env=self.env,
                    stdout=stream,
                    stderr=stream,
                )
            try:
                yield Window(self, process, log)
            finally:
                process.kill()
                process.wait()
                print(log.read_text(errors="replace"))  # pytest shows it if the test failed


class Window:
    """Coordinates are pixels from the window's top left."""

    def __init__(self, display, process, log):
        self.process = process
        self._display = display
        self._xdotool = display.xdotool
        self._log = log
        search = ("search", "--onlyvisible", "--pid", process.pid)
        self.id = self.wait_for(lambda: self._xdotool(*search, check=False), "a window").split()[0]
        # No window manager runs here to hand out the focus.
        self._xdotool("windowfocus", self.id)

    @property
    def output(self):
        """All that the program has printed so far, on either stream."""
        return self._log.read_text(errors="replace")

    @property
    def title(self):
        return self._xdotool("getwindowname", self.id)

    def wait_for(self, condition, what):
        """Like `wait_until`, but fails at once if the program has ended."""

        def check():
            ended = self.process.poll() is not None
            value = condition()
            assert value or not ended, f"the program ended before {what}:\n{self.output}"
            return value

        return wait_until(check, what)

    def wait_for_title(self, words):
        self.wait_for(lambda: words in self.title, f"{words!r} in the title")

    def wait_for_output(self, words):
        self.wait_for(lambda: words in self.output, f"{words!r} in the output")

    def wait_for_picture(self, condition):
        """Return the first screenshot that `condition` accepts."""

        def accepted():
            picture = self.screenshot()
            return picture if condition(picture) else None

        return self.wait_for(accepted, "the expected picture")

    def wait_for_exit(self):
        return self.process.wait(PATIENCE)

    def screenshot(self):
        lines = self._xdotool("getwindowgeometry", "--shell", self.id).splitlines()
        fields = dict(line.split("=") for line in lines)
        x, y, width, height = (int(fields[name]) for name in ("X", "Y", "WIDTH", "HEIGHT"))
        box = (x, y, x + width, y + height)
        return ImageGrab.grab(box, xdisplay=self._display.name).convert("RGB")

    def press(self, *keys):
        """Keys go by their X names, such as "s", "space", "Escape" and "ctrl+a"."""
        self._xdotool("key", *keys)

    @contextmanager
    def holding(self, key):
        self._xdotool("keydown", key)
        try:
            yield
        finally:
            self._xdotool("keyup", key)

    def move(self, x, y):
        self._xdotool("mousemove", "--window", self.id, round(x), round(y))

    def click(self, x, y, button=1):
        self.move(x, y)
        self._xdotool("click", button)

    def control(self, label):
        """The middle of the panel's control with this label, once it is shown."""
        file = self._log.with_name("controls")
        return self.wait_for(
            lambda: file.exists() and json.loads(file.read_text()).get(label), f"{label!r} to show"
        )

    def click_on(self, label):
        self.click(*self.control(label))

    def drag(self, start, end, button=1):
        """Buttons are 1 for left, 2 for middle and 3 for right."""
        self.move(*start)
        self._xdotool("mousedown", button)
        self.move(*end)
        self._xdotool("mouseup", button)

    def scroll(self, steps):
        self._xdotool("click", "--repeat", abs(steps), "--delay", 1, 4 if steps > 0 else 5)

    def resize(self, width, height):
        self._xdotool("windowsize", self.id, width, height)
