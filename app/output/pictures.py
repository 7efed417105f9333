"""Stills as PNG, and recordings as WebP or GIF."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from app.errors import UsageError
from app.output.files import check_writable, whole_file

FRAME_RATE = 25  # GIF delays are whole centiseconds, which rules out 30.

_ENCODERS: dict[str, dict[str, Any]] = {
    ".webp": {"format": "WEBP", "quality": 85, "method": 2},
    ".gif": {"format": "GIF"},
}


def check_still_path(path: Path) -> None:
    """Raise the `UsageError` that `save_still` would, before anything is rendered."""
    if path.suffix.lower() != ".png":
        raise UsageError(f"cannot write {path}: a screenshot's name must end in .png")
    check_writable(path)


def check_recording_path(path: Path) -> None:
    """Raise the `UsageError` that `save_recording` would, before anything is rendered."""
    if path.suffix.lower() not in _ENCODERS:
        raise UsageError(f"cannot write {path}: a recording's name must end in .webp or .gif")
    check_writable(path)


def save_still(path: Path, picture: Image.Image) -> None:
    check_still_path(path)
    with whole_file(path) as stream:
        picture.save(stream, format="PNG")


def save_recording(path: Path, frames: Iterator[Image.Image], frame_count: int) -> None:
    """Write a recording that loops, drawing `frame_count` frames as the encoder needs them."""
    check_recording_path(path)
    first = next(frames)
    with whole_file(path) as stream:
        first.save(
            stream,
            save_all=True,
            append_images=[_Reel(frames, frame_count - 1)] if frame_count > 1 else [],
            duration=1000 // FRAME_RATE,
            loop=0,
            **_ENCODERS[path.suffix.lower()],
        )


class _Reel(Image.Image):
    """Frames posing as one animated image that only plays forward.

    Pillow's WebP writer would gather a plain iterator into a list: a gigabyte for ten seconds.
    """

    def __init__(self, frames: Iterator[Image.Image], frame_count: int) -> None:
        super().__init__()
        self.n_frames = frame_count
        self._frames = frames
        self._position = -1
        self.seek(0)

    def tell(self) -> int:
        return self._position

    def seek(self, frame: int) -> None:
        if frame >= self.n_frames:
            raise EOFError
        while self._position < frame:
            picture = next(self._frames)
            self.im, self._mode, self._size = picture.im, picture.mode, picture.size
            self._position += 1
