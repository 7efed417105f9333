"""Error messages that name the place in a file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from meshcore.errors import ModelError
from meshcore.mesh.results import UpdateError

_Item = TypeVar("_Item")


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` before the message of any refusal, so that nested blocks spell out a path."""
    try:
        yield
    except (ModelError, UpdateError) as refusal:
        raise ModelError(f"{place}: {refusal}") from None


def item(items: Sequence[_Item], index: int, kind: str) -> _Item:
    """Follow a reference from one part of a file to another. `kind` is a plural: "nodes"."""
    if not 0 <= index < len(items):
        raise ModelError(f"{kind}[{index}] does not exist; the file has {len(items)} of them")
    return items[index]


def quoted(text: str) -> str:
    """Text from a file, made short and safe enough for a one-line message."""
    return repr(text if len(text) <= 120 else f"{text[:117]}...")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"
