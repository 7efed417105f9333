"""STL, binary and ASCII. Its normals belong to facets, so flat shading reproduces them."""

import numpy as np

from meshcore.arrays import Floats
from meshcore.errors import ModelError
from meshcore.formats.detect import STL_FACET_SIZE, STL_HEADER_SIZE, binary_stl_size
from meshcore.formats.source import Source
from meshcore.formats.static.shapes import Shape, parse_numbers, through_trimesh
from meshcore.formats.text import decode_lines
from meshcore.parts.material import Material


def read_stl(data: bytes, source: Source) -> list[Shape]:
    size = binary_stl_size(data)
    # Many binary headers begin with "solid" too, but text has no zero bytes.
    if size != len(data) and "\0" not in (text := decode_lines(data)) and _is_ascii(text):
        return _read_ascii(text)
    if not 0 <= len(data) - size < STL_FACET_SIZE:
        raise ModelError(
            f"the file is truncated or corrupt: its STL header calls for {size:,} bytes, but it "
            f"has {len(data):,}"
        )
    if size == STL_HEADER_SIZE:
        return []
    mesh = through_trimesh("STL", bytes(STL_HEADER_SIZE - 4) + data[STL_HEADER_SIZE - 4 : size])
    shape = Shape("", mesh["vertices"], mesh["faces"], colors=_facet_colors(data[:size]))
    if shape.colors is not None:
        shape.material = Material((1, 1, 1))
    return [shape]


def _is_ascii(text: str) -> bool:
    return text.lstrip()[:5].lower() == "solid"


def _facet_colors(data: bytes) -> Floats | None:
    """Materialise's convention: a default in the header, and five bits a channel on each facet."""
    start = data.find(b"COLOR=", 0, STL_HEADER_SIZE - 8)
    if start < 0:
        return None
    default = np.frombuffer(data, np.uint8, 3, start + 6) / 255
    codes = np.frombuffer(data, "<u2", offset=STL_HEADER_SIZE).reshape(-1, STL_FACET_SIZE // 2)
    own = (codes[:, -1:] >> np.array([0, 5, 10]) & 31) / 31
    return np.repeat(np.where(codes[:, -1:] >> 15, default, own), 3, axis=0)


def _read_ascii(text: str) -> list[Shape]:
    shapes: list[Shape] = []
    name, is_open = "", False
    vertices: list[str] = []
    loop: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        keyword, *words = line.split() or [""]
        keyword = keyword.lower()
        try:
            if keyword == "vertex":
                if len(words) != 3:
                    raise ModelError(f"a vertex needs 3 numbers, but has {len(words)}")
                loop.append("vertex {} {} {}\n".format(*parse_numbers(words)))
                is_open = True
            elif keyword == "endfacet":
                if len(loop) != 3:
                    raise ModelError(f"a facet needs 3 vertices, but has {len(loop)}")
                vertices += loop
                loop = []
            elif keyword.startswith("solid"):
                name, is_open = " ".join(words), True
            elif keyword.startswith("endsolid") or (keyword, words[:1]) == ("end", ["solid"]):
                if loop:
                    raise ModelError("the solid ends inside a facet")
                if vertices:
                    mesh = through_trimesh("STL", f"solid\n{''.join(vertices)}endsolid".encode())
                    shapes.append(Shape(name, mesh["vertices"], mesh["faces"]))
                vertices, is_open = [], False
        except ModelError as refusal:
            raise ModelError(f"line {number}: {refusal}") from None
    if is_open:
        raise ModelError("the file is truncated: its last solid has no `endsolid`")
    return shapes
