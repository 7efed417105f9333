"""A PLY file's header, and its body rewritten so that every face is a triangle."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from meshcore.errors import ModelError
from meshcore.formats.messages import quoted
from meshcore.formats.static.shapes import fan, parse_numbers
from meshcore.formats.text import decode_lines

_TYPES = {
    "b": ("char", "int8"),
    "B": ("uchar", "uint8"),
    "h": ("short", "int16"),
    "H": ("ushort", "uint16"),
    "i": ("int", "int32"),
    "I": ("uint", "uint32"),
    "f": ("float", "float32"),
    "d": ("double", "float64"),
}
_CODES = {name: code for code, names in _TYPES.items() for name in names}
_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_HEADER_END = re.compile(rb"(?<=[\r\n])[ \t]*end_header[ \t]*(\r\n|\n|\r)")
_CORNERS, _CORNER_UVS = "vertex_indices", "texcoord"
_SYNONYMS = {"vertex_index": _CORNERS} | {f"diffuse_{c}": c for c in ("red", "green", "blue")}

#: One list of numbers for each property.
Row = list[list[float]]
#: The same, by name.
Values = dict[str, list[float]]


@dataclass(frozen=True)
class Property:
    name: str
    code: str  # as `struct` spells it
    length_code: str | None = None  # for a list


@dataclass
class Element:
    name: str
    count: int
    properties: list[Property] = field(default_factory=list)


class PlyFile:
    def __init__(self, data: bytes) -> None:
        if not data.startswith(b"ply"):  # a text editor has been at it
            data = decode_lines(data).lstrip().encode()
        if not (end := _HEADER_END.search(data)):
            raise ModelError("the file is truncated: its PLY header has no `end_header`")
        self._body = data[end.end() :]
        self._order = ""
        self.elements: list[Element] = []
        self.texture_name = ""
        for number, line in enumerate(decode_lines(data[: end.start()]).split("\n"), 1):
            try:
                self._read_header_line(line.split())
            except (KeyError, IndexError, ValueError):
                raise ModelError(
                    f"line {number}: {quoted(line)} is not a PLY header line"
                ) from None

    def _read_header_line(self, words: list[str]) -> None:
        match words:
            case ["format", *rest]:
                self._order = _ORDERS[rest[0]]
            case ["element", name, count] if count.isdigit():
                self.elements.append(Element(name, int(count)))
            case ["property", *types, name]:
                length = _CODES[types[1]] if types[0] == "list" else None
                entry = Property(_SYNONYMS.get(name, name), _CODES[types[-1]], length)
                self.elements[-1].properties.append(entry)
            case ["element" | "property", *_]:
                raise ValueError
            case ["comment", keyword, *name] if keyword.lower() == "texturefile":
                self.texture_name = self.texture_name or " ".join(name)

    def element(self, name: str) -> Element:
        return next((each for each in self.elements if each.name == name), Element(name, 0))

    def plain(self) -> bytes:
        """The vertices and triangles alone, as a PLY file that is complete and well formed."""
        vertex, face = self.element("vertex"), self.element("face")
        if not {"x", "y", "z"} <= {each.name for each in vertex.properties}:
            raise ModelError("its vertices have no x, y and z")
        if face.count and _CORNERS not in {e.name for e in face.properties if e.length_code}:
            raise ModelError(f"its faces have no list of {_CORNERS}")
        if self.element("tristrips").count:
            raise ModelError("its faces are triangle strips; export it again with plain faces")
        if self._is_plain(vertex, face):
            return _header(self._order, [vertex, face]) + self._body

        vertices, faces = _kept(vertex), _kept(face)
        points, triangles = [], []
        for element, index, row in self._binary_rows() if self._order else self._text_rows():
            named = dict(zip((each.name for each in element.properties), row, strict=True))
            if element is vertex:
                points.append(_packed(named, vertices))
            elif element is face:
                triangles += [_packed(t, faces) for t in _triangles(named, vertex.count, index)]
        faces.count = len(triangles)
        return b"".join([_header("<", [vertices, faces]), *points, *triangles])

    def _is_plain(self, vertex: Element, face: Element) -> bool:
        """Whether the body is exactly as long as binary vertices and then triangles would be."""
        present = [each for each in self.elements if each.count]
        lists = [e.name for element in present for e in element.properties if e.length_code]
        if not self._order or (present, lists) not in (
            ([vertex], []),
            ([vertex, face], [_CORNERS]),
        ):
            return False
        size = 0
        for element in present:
            if len({each.name for each in element.properties}) < len(element.properties):
                return False
            codes = (
                f"{e.length_code}3{e.code}" if e.length_code else e.code for e in element.properties
            )
            size += element.count * struct.calcsize(f"<{''.join(codes)}")
        return size == len(self._body)

    def _text_rows(self) -> Iterator[tuple[Element, int, Row]]:
        lines = filter(None, map(str.split, decode_lines(self._body).split("\n")))
        for element, index in self._row_numbers():
            if (words := next(lines, None)) is None:
                raise _truncated(element, index)
            try:
                numbers = parse_numbers(words)
            except ModelError as refusal:
                raise ModelError(f"{element.name} {index}: {refusal}") from None
            row, position = [], 0
            for entry in element.properties:
                length = 1
                if entry.length_code and position < len(numbers):
                    length, position = max(int(numbers[position]), 0), position + 1
                row.append(numbers[position : position + length])
                position += length
            if position != len(numbers):
                message = f"it has {len(numbers)} numbers, but should have {position}"
                raise ModelError(f"{element.name} {index}: {message}")
            yield element, index, row

    def _binary_rows(self) -> Iterator[tuple[Element, int, Row]]:
        offset = 0

        def take(count: int, code: str) -> list[float]:
            nonlocal offset
            layout = f"{self._order}{count}{code}"
            start, offset = offset, offset + struct.calcsize(layout)
            return list(struct.unpack_from(layout, self._body, start))

        for element, index in self._row_numbers():
            try:
                row = [
                    take(int(take(1, each.length_code)[0]) if each.length_code else 1, each.code)
                    for each in element.properties
                ]
            except (struct.error, ValueError, OverflowError):
                raise _truncated(element, index) from None
            yield element, index, row
        # A line ending after the last row is common.
        if self._body[offset:].strip(b"\0 \r\n"):
            raise ModelError(
                f"it has {len(self._body) - offset:,} more bytes than its header lists"
            )

    def _row_numbers(self) -> Iterator[tuple[Element, int]]:
        return ((e, index) for e in self.elements if e.properties for index in range(e.count))


def _kept(element: Element) -> Element:
    """The properties that trimesh has a use for, in types that no value overflows."""
    lists = (_CORNERS, _CORNER_UVS) if element.name == "face" else ()
    kept = {
        e.name: Property(e.name, "i" if e.name == _CORNERS else "d", e.length_code and "B")
        for e in element.properties
        if not e.length_code or e.name in lists
    }
    return Element(element.name, element.count, list(kept.values()))


def _triangles(face: Values, vertex_count: int, index: int) -> Iterator[Values]:
    corners, uvs = face[_CORNERS], face.get(_CORNER_UVS, [])
    if len(corners) < 3:
        raise ModelError(f"face {index}: it needs 3 corners or more, but has {len(corners)}")
    for corner in corners:
        if not 0 <= corner < vertex_count or corner % 1:
            raise ModelError(f"face {index}: there is no vertex {corner:g} among {vertex_count:,}")
    uvs = uvs if len(uvs) == 2 * len(corners) else [0.0] * (2 * len(corners))
    for triangle in fan(range(len(corners))):
        yield face | {
            _CORNERS: [int(corners[i]) for i in triangle],
            _CORNER_UVS: [uvs[2 * i + axis] for i in triangle for axis in (0, 1)],
        }


def _packed(values: Values, element: Element) -> bytes:
    data = b""
    for each in element.properties:
        numbers = values[each.name] if each.length_code else values[each.name][:1]
        data += bytes([len(numbers)]) if each.length_code else b""
        data += struct.pack(f"<{len(numbers)}{each.code}", *numbers)
    return data


def _header(order: str, elements: list[Element]) -> bytes:
    encoding = next(name for name, symbol in _ORDERS.items() if symbol == order)
    lines = ["ply", f"format {encoding} 1.0"]
    for element in (each for each in elements if each.count):
        lines.append(f"element {element.name} {element.count}")
        for each in element.properties:
            length = f"list {_TYPES[each.length_code][0]} " if each.length_code else ""
            lines.append(f"property {length}{_TYPES[each.code][0]} {each.name}")
    return "\n".join([*lines, "end_header", ""]).encode()


def _truncated(element: Element, index: int) -> ModelError:
    return ModelError(f"the file is truncated, at {element.name} {index:,} of {element.count:,}")
