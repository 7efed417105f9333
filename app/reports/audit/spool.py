"""A list in a JSON document, whose items wait on disk so that memory stays flat."""

import json
import textwrap
from collections.abc import Iterator, Mapping
from typing import IO

#: Put this in a document where the list belongs. No name from a file is equal to it.
PLACEHOLDER = "\0\0list\0\0"


class SpooledList:
    def __init__(self, spool: IO[bytes], depth: int) -> None:
        """`depth` is how many objects and lists enclose this one."""
        self._spool, self._indent = spool, "  " * depth

    def append(self, item: Mapping[str, object]) -> None:
        self._spool.write(b",\n" if self._spool.tell() else b"\n")
        text = json.dumps(item, indent=2, allow_nan=False)
        self._spool.write(textwrap.indent(text, f"{self._indent}  ").encode())

    def within(self, document: Mapping[str, object]) -> Iterator[str]:
        """The whole document in ASCII, piece by piece."""
        before, after = json.dumps(document, indent=2).split(json.dumps(PLACEHOLDER))
        yield f"{before}["
        self._spool.seek(0)
        yield from map(bytes.decode, self._spool)
        yield f"\n{self._indent}]{after}\n"
