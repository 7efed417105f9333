"""Runs a screen, panel and all, with no display."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import moderngl
from PIL import Image

from app.output.pictures import FRAME_RATE, save_recording
from app.output.progress import progress
from app.shell.screen import Screen
from app.shell.stage import Stage
from app.ui.painter import Size
from renderer.gpu.context import create_headless_context, release_headless_context

AnyScreen = TypeVar("AnyScreen", bound=Screen)

_WARM_UP_FRAMES = 4


class Offscreen(Generic[AnyScreen]):
    """A running screen. Time passes only in `screen.advance`, `play` and `record`."""

    def __init__(self, screen: AnyScreen, stage: Stage, target: moderngl.Framebuffer) -> None:
        self.screen = screen
        self._stage = stage
        self._target = target

    def still(self) -> Image.Image:
        """The screen as it stands, in RGB. Calls its `draw` once."""
        size = self._target.size
        self._stage.compose(self.screen, self._target, size, seconds=1 / FRAME_RATE, settle=True)
        bottom_up = Image.frombytes("RGB", size, self._target.read())
        return bottom_up.transpose(Image.Transpose.FLIP_TOP_BOTTOM)

    def play(self, seconds: float) -> None:
        """Move on frame by frame, so that the screen makes the same edits as in a window.

        The last few frames are drawn, so the next one shows no first-frame uploads or timings.
        """
        for remaining in range(round(seconds * FRAME_RATE), 0, -1):
            if remaining <= _WARM_UP_FRAMES:
                self.still()
            self.screen.advance(1 / FRAME_RATE)

    def record(self, path: Path) -> None:
        """Write one loop, starting from now, as WebP or GIF."""
        frame_count = max(1, round(self.screen.loop_seconds * FRAME_RATE))
        with progress("Recorded", frame_count, "frames") as count_one:
            save_recording(path, self._frames(count_one), frame_count)

    def _frames(self, count_one: Callable[[], None]) -> Iterator[Image.Image]:
        while True:
            picture = self.still()
            count_one()
            yield picture
            self.screen.advance(1 / FRAME_RATE)


@contextmanager
def run_offscreen(
    make_screen: Callable[[moderngl.Context], AnyScreen], size: Size = (1280, 720)
) -> Iterator[Offscreen[AnyScreen]]:
    """Build a screen in a headless context of its own. Only one may be open at a time."""
    with ExitStack() as cleanup:
        ctx = create_headless_context()
        cleanup.callback(release_headless_context, ctx)
        target = ctx.framebuffer(ctx.renderbuffer(size))
        target.use()
        stage = cleanup.enter_context(closing(Stage(ctx)))
        screen = cleanup.enter_context(closing(make_screen(ctx)))
        yield Offscreen(screen, stage, target)
