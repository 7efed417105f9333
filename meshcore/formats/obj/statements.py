"""An OBJ's lines, sorted by their keywords."""

import re

import numpy as np

from meshcore.arrays import Ints
from meshcore.errors import ModelError
from meshcore.formats.messages import counted, quoted
from meshcore.formats.number_rows import NEWLINE, SPACE
from meshcore.formats.source import Source
from meshcore.formats.text import plain_lines

#: The keywords that may come by the million. Lines with any other are read one at a time.
_BULK_KEYWORDS = "v", "vt", "vn", "f", "l", "p", "s"
_NAMING_KEYWORDS = "o", "g", "usemtl", "mtllib"
_FREE_FORM_KEYWORDS = frozenset({"curv", "curv2", "surf"})
#: The rest of the format, and extensions to it, which hold no polygons.
_IGNORED_KEYWORD = re.compile(
    "bevel|bmat|c_interp|con|cstype|ctech|d_interp|deg|end|hole|lod|maplib|mg|parm|scrv"
    "|shadow_obj|sp|stech|step|trace_obj|trim|usemap|vc|vp|vw"
)

# A vertical tab stands for a line break that a backslash cancels, so that lines can be counted.
_CANCELLED_BREAK = b"\x0b"
_CONTINUATION = re.compile(rb"(#[^\n]*)|\\[ \t]*\n")
_INDENT = re.compile(rb"\n[ \t\x0c]+")
# After a full stop, "#" belongs to one of Microsoft's spellings of NaN.
_COMMENT = re.compile(rb"#(?<!\d\.#)[^\n]*")


class Statements:
    """Lines are counted from 0, with a continued line as one."""

    def __init__(self, data: bytes, source: Source) -> None:
        text = b"\n" + plain_lines(data).replace(_CANCELLED_BREAK, b" ")
        if b"\\" in text:
            text = _CONTINUATION.sub(lambda found: found[1] or _CANCELLED_BREAK, text) + b"\n"
        self._index(text)
        if np.isin(self._characters[self._starts], list(b" \t\x0c")).any():
            self._index(_INDENT.sub(b"\n", text))

        first, second, third = (self._characters[self._starts + i] for i in range(3))
        self._kinds = np.full(len(self._starts), -1, np.int8)
        for kind, keyword in enumerate(_BULK_KEYWORDS):
            is_kind = first | 0x20 == ord(keyword[0])
            if len(keyword) == 2:
                is_kind &= second | 0x20 == ord(keyword[1])
            self._kinds[is_kind & ((second if len(keyword) == 1 else third) <= SPACE)] = kind

        #: For each naming keyword, its lines and the text that follows it on each.
        self.names: dict[str, dict[int, str]] = {keyword: {} for keyword in _NAMING_KEYWORDS}
        others = (self._kinds < 0) & (first != NEWLINE) & (first != ord("#"))
        self._read_others(np.flatnonzero(others).tolist(), source)

    def lines(self, keyword: str) -> Ints:
        return np.flatnonzero(self._kinds == _BULK_KEYWORDS.index(keyword))

    def arguments(self, keyword: str) -> bytes:
        """Each of `lines(keyword)`, without its keyword or comment."""
        lines = self.lines(keyword)
        if not len(lines):
            return b""
        span = slice(lines[0], lines[-1] + 1)
        characters = self._characters[self._starts[lines[0]] : self._stops[lines[-1]]]
        sizes = self._stops[span] - self._starts[span]
        if len(sizes) == len(lines):
            kept = characters.copy()
        else:
            is_kept = self._kinds[span] == self._kinds[lines[0]]
            kept, sizes = characters[np.repeat(is_kept, sizes)], sizes[is_kept]
        starts = np.cumsum(sizes) - sizes
        for letter in range(len(keyword)):
            kept[starts + letter] = SPACE
        text = kept.tobytes()
        return _COMMENT.sub(b"", text) if b"#" in text else text

    def place(self, line: int) -> str:
        """The line as an editor numbers it."""
        return f"line {line + 1 + self._text.count(_CANCELLED_BREAK, 0, self._stops[line])}"

    def _index(self, text: bytes) -> None:
        self._text = text
        self._characters = np.frombuffer(text + b"  ", np.uint8)
        after_breaks = np.flatnonzero(self._characters == NEWLINE) + 1
        self._starts, self._stops = after_breaks[:-1], after_breaks[1:]

    def _read_others(self, lines: list[int], source: Source) -> None:
        unknown = []
        for line in lines:
            text = self._text[self._starts[line] : self._stops[line]].decode()
            # Names such as "Material #25" are common, so only a spaced "#" starts a comment.
            word, rest = [*text.partition(" # ")[0].split(None, 1), "", ""][:2]
            keyword = word.lower()
            if "\0" in keyword:
                raise ModelError(f"{self.place(line)}: it holds binary data, not text")
            if keyword in self.names:
                is_path = keyword == "mtllib"
                self.names[keyword][line] = rest.strip() if is_path else " ".join(rest.split())
            elif keyword in _FREE_FORM_KEYWORDS:
                source.warn("Free-form curves and surfaces are left out; convert them to meshes.")
            elif re.match(r"v[-+.,;:\d]", keyword):
                # Passing over it would shift the index of every later vertex.
                raise ModelError(f"{self.place(line)}: {quoted(word)} needs a space after its `v`")
            elif keyword and not _IGNORED_KEYWORD.fullmatch(keyword):
                unknown.append((line, word))
        if unknown:
            line, word = unknown[0]
            source.warn(
                f"Lines that are not OBJ are left out: {counted(len(unknown), 'line')}, from "
                f"{quoted(word)} on {self.place(line)}."
            )
