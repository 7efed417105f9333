"""A PLY file's header."""

import re
from dataclasses import dataclass, field

from meshcore.errors import ModelError
from meshcore.formats.messages import quoted
from meshcore.formats.source import Source
from meshcore.formats.text import decode_lines, plain_lines

CORNERS = "vertex_indices"

_STANDARD_TYPES = {
    "i1": ("char", "int8"),
    "u1": ("uchar", "uint8"),
    "i2": ("short", "int16"),
    "u2": ("ushort", "uint16"),
    "i4": ("int", "int32"),
    "u4": ("uint", "uint32"),
    "f4": ("float", "float32"),
    "f8": ("double", "float64"),
}
_CODES = {name: code for code, names in _STANDARD_TYPES.items() for name in names}
#: Outside the format, but of a size that is beyond doubt.
_OTHER_CODES = {
    "int64": "i8",
    "uint64": "u8",
    "int64_t": "i8",
    "uint64_t": "u8",
    "longlong": "i8",
    "ulonglong": "u8",
    "float16": "f2",
    "half": "f2",
    "bool": "u1",
    "byte": "u1",
    **{f"{names[1]}_t": code for code, names in _STANDARD_TYPES.items()},
}
#: Four bytes to some writers, and eight to others. Only the length of a binary body can tell.
_LONG_KINDS = {"long": "i", "ulong": "u"}
_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_SYNONYMS = {"vertex_index": CORNERS} | {f"diffuse_{c}": c for c in ("red", "green", "blue")}
_HEADER_END = re.compile(rb"(?<=[\r\n])[ \t]*end_header[ \t]*(?=[\r\n])", re.IGNORECASE)
_LINE_ENDING = re.compile(rb"\r*\n\r?|\r")


@dataclass(frozen=True)
class Property:
    name: str
    #: As NumPy spells it, less the byte order.
    code: str
    #: For a list, the type of its length.
    length_code: str | None = None


@dataclass(eq=False)
class Element:
    name: str
    count: int
    properties: list[Property] = field(default_factory=list)

    def truncated(self, row: int) -> ModelError:
        return ModelError(f"the file is truncated, at {self.name} {row:,} of {self.count:,}")


class Header:
    def __init__(self, data: bytes, source: Source, long_size: int = 8) -> None:
        """`long_size` is the number of bytes to take a `long` or `ulong` for."""
        if data[:3].lower() != b"ply":  # a text editor has been at it
            is_text = b"binary_" not in data[:64]
            data = plain_lines(data).lstrip() if is_text else data[data.lower().find(b"ply") :]
        if not (end := _HEADER_END.search(data)):
            raise ModelError("the file is truncated: its PLY header has no `end_header`")
        self._source, self._long_size = source, long_size
        self.has_longs = False
        #: The byte order, or "" for text.
        self.order = ""
        self.elements: list[Element] = []
        self.texture_name = ""
        for number, line in enumerate(decode_lines(data[: end.start()]).split("\n"), 1):
            try:
                self._read_line(line.split())
            except (KeyError, IndexError, ValueError):
                message = f"line {number}: {quoted(line)} is not a PLY header line"
                raise ModelError(message) from None
        self.body = memoryview(data)[self._body_start(data, end.end()) :]

    def _read_line(self, words: list[str]) -> None:
        match [word.lower() for word in words]:
            case ["format", *rest]:
                self.order = _ORDERS[rest[0]]
            case ["element", name, count] if count.isdigit():
                self.elements.append(Element(name, int(count)))
            case ["property", "list", length, kind, name, *rest]:
                self._add_property([name, *rest], kind, length)
            case ["property", "unsigned", kind, name, *rest]:
                self._add_property([name, *rest], f"u{kind}")
            case ["property", kind, name, *rest] if kind != "list":
                self._add_property([name, *rest], kind)
            case ["comment", "texturefile", *_]:
                self.texture_name = self.texture_name or " ".join(words[2:])
            case ["element" | "property", *_]:
                raise ValueError
            case [first, kind, _] if kind in _CODES and first not in ("comment", "obj_info"):
                raise ValueError  # Passing over a mistyped property would shift those after it.

    def _add_property(self, words: list[str], kind: str, length_kind: str | None = None) -> None:
        name = " ".join(words)  # Some writers leave the spaces in a name.
        length = length_kind and self._code(length_kind, name)
        found = Property(_SYNONYMS.get(name, name), self._code(kind, name), length)
        self.elements[-1].properties.append(found)

    def _code(self, type_name: str, property_name: str) -> str:
        if type_name in _CODES:
            return _CODES[type_name]
        # In text a value's size does not matter. In binary, an unknown one hides all that follows.
        if type_name in _LONG_KINDS:
            self.has_longs, code = True, f"{_LONG_KINDS[type_name]}{self._long_size}"
        else:
            code = _OTHER_CODES[type_name] if self.order else _OTHER_CODES.get(type_name, "f8")
        self._source.warn(
            f"The property {quoted(property_name)} has the type {quoted(type_name)}, which is not "
            "one of PLY's; other programs may refuse the file."
        )
        return code

    def _body_start(self, data: bytes, position: int) -> int:
        """A binary body may begin with bytes that look like more of a line ending."""
        first = _LINE_ENDING.search(data)
        assert first is not None
        endings = first[0], b"\r\r\n", b"\r\n", b"\n", b"\r"
        ending = next(each for each in endings if data.startswith(each, position))
        if self.order and (ending != first[0] or ending not in (b"\n", b"\r\n")):
            self._source.warn("Its header has odd line endings; other programs may misread it.")
        return position + len(ending)
