"""STL, binary and ASCII. Its normals belong to facets, so flat shading reproduces them."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats, Ints
from meshcore.errors import ModelError
from meshcore.formats.detect import STL_FACET_SIZE, STL_HEADER_SIZE, binary_stl_size
from meshcore.formats.messages import counted, quoted
from meshcore.formats.number_rows import NEWLINE, SPACE, NumberRows
from meshcore.formats.polygons import triangulate
from meshcore.formats.runs import run_starts
from meshcore.formats.shapes import Shape, static_model
from meshcore.formats.source import Source
from meshcore.formats.text import decode_lines, plain_lines
from meshcore.model.model import Model
from meshcore.parts.material import Material

_FACET = np.dtype([("normal", "V12"), ("corners", "V36"), ("code", "<u2")])
_BAD_NORMALS = "Some facets' normals are not finite. They are not used."

_BLOCK_SIZE = 1 << 19
# The name runs to the end of its line, or to the first facet if a writer breaks no lines.
_SOLID = re.compile(rb"(end[ \t]*)?solid((?:(?!\sfacet\s+normal\s)[^\n])*)")
_BEFORE_SOLID = re.compile(rb"(?:\A|\n|endfacet[ \t])[ \t]*((?:end[ \t]*)?)\Z")
_LONGEST_INDENT = 256
# In a solid's body, the first two letters tell the keywords apart. No number begins with them.
_KEYWORDS = b"ve", b"fa", b"no", b"ou", b"lo", b"en"
_VERTEX, _FACET_WORD, _NORMAL, _, _, _END = (int.from_bytes(each, "little") for each in _KEYWORDS)
_KEYWORD_CODES = np.zeros(1 << 16, bool)
_KEYWORD_CODES[[int.from_bytes(letters, "little") for letters in _KEYWORDS]] = True


def read(data: bytes, source: Source) -> Model:
    # Many binary headers begin with "solid" too, but text has no zero bytes.
    may_be_text = decode_lines(data[:4096]).lstrip()[:5].lower() == "solid"
    if binary_stl_size(data) != len(data) and may_be_text and 0 not in (text := plain_lines(data)):
        return static_model(list(_read_ascii(text, source)), "stl", source)
    return static_model(_read_binary(data, source), "stl", source)


def _read_binary(data: bytes, source: Source) -> list[Shape]:
    size = binary_stl_size(data)
    if size > STL_HEADER_SIZE and not data[size:].strip(b"\0\x1a \r\n"):
        data = data[:size]  # Padding, if read as facets, would stretch the bounds to the origin.
    extra_count, rest = divmod(len(data) - size, STL_FACET_SIZE)
    if extra_count < 0 or (extra_count and rest):
        raise ModelError(
            f"the file is truncated or corrupt: its STL header calls for {size:,} bytes, but it "
            f"has {len(data):,}"
        )
    if extra_count:
        source.warn(
            f"It has {counted(extra_count, 'more facet')} than its header says; all are read."
        )
    count = (len(data) - STL_HEADER_SIZE) // STL_FACET_SIZE
    if not count:
        return []
    facets = np.frombuffer(data, _FACET, count, STL_HEADER_SIZE)
    blocks = np.array_split(facets["normal"], 12 * count // _BLOCK_SIZE + 1)
    if not all(np.isfinite(block.copy().view("<f4")).all() for block in blocks):
        source.warn(_BAD_NORMALS)
    vertices = facets["corners"].copy().view("<f4").reshape(-1, 3)
    shape = Shape("", vertices, np.arange(len(vertices), dtype=np.uint32))
    if (start := data.find(b"COLOR=", 0, STL_HEADER_SIZE - 8)) >= 0:
        default = np.frombuffer(data, np.uint8, 3, start + 6) / 255
        shape.colors, shape.material = _facet_colors(facets["code"], default), Material((1, 1, 1))
    return [shape]


def _facet_colors(codes: Ints, default: Floats) -> Floats:
    """Materialise's convention: five bits a channel, or with the top bit set, the default."""
    own = (codes[:, None] >> np.array([0, 5, 10]) & 31) / 31
    return np.repeat(np.where(codes[:, None] >> 15, default, own), 3, axis=0)


def _read_ascii(text: bytes, source: Source) -> Iterator[Shape]:
    lowered = text.lower()
    name, start, line, is_open = "", 0, 1, False
    for marker in _solid_markers(lowered):
        facets = []
        for block in _blocks(lowered, start, marker.start()):
            facets += _read_facets(block, line, source)
            line += block.count(b"\n")
        if facets:
            vertices, sizes = map(np.concatenate, zip(*facets, strict=True))
            triangles, _ = triangulate(vertices, np.arange(len(vertices)), sizes, source)
            if (sizes < 3).any():
                vertices, triangles = vertices[triangles.ravel()], np.arange(triangles.size)
            if len(triangles):
                yield Shape(name, vertices, triangles)
        name = " ".join(text[marker.start(2) : marker.end(2)].decode().split())
        start, is_open = marker.end(), not marker[1]
    if is_open or re.search(rb"facet|vertex", lowered[start:]):
        raise ModelError("the file is truncated: its last solid has no `endsolid`")


def _solid_markers(text: bytes) -> Iterator[re.Match[bytes]]:
    """Each `solid` and `endsolid` that begins a line or follows a facet."""
    position = 0
    while (found := text.find(b"solid", position)) >= 0:
        before = text[max(found - _LONGEST_INDENT, 0) : found]
        lead = _BEFORE_SOLID.search(before)
        marker = lead and _SOLID.match(text, found - len(before) + lead.start(1))
        if marker:
            yield marker
        position = marker.end() if marker else found + 1


def _blocks(text: bytes, start: int, stop: int) -> Iterator[bytes]:
    """Runs of whole facets, each small enough to stay in the processor's cache."""
    while start < stop:
        found = text.find(b"endfacet", start + _BLOCK_SIZE, stop)
        end = stop if found < 0 else found + len(b"endfacet")
        yield text[start:end]
        start = end


def _read_facets(text: bytes, first_line: int, source: Source) -> list[tuple[Floats, Ints]]:
    """The vertices, and how many each facet has, if there are any.

    It goes word by word, since writers break their lines in different places.
    """
    characters = np.frombuffer(text + b"    ", np.uint8)
    starts = np.flatnonzero(run_starts(characters > SPACE))
    codes = np.ndarray(len(characters) - 1, "<u2", characters, strides=(1,))[starts]
    keywords = np.flatnonzero(_KEYWORD_CODES[codes])
    places, kinds = np.append(starts[keywords], len(text)), codes[keywords]

    def line_at(place: int) -> str:
        return f"line {first_line + int((characters[:place] == NEWLINE).sum())}"

    def warn_of_text(place: int) -> None:
        word = quoted(text[place : place + 40].partition(b"\n")[0].decode(errors="replace"))
        source.warn(f"Text that is no facet is left out, from {word} on {line_at(place)}.")

    vertex_words = np.flatnonzero(kinds == _VERTEX)
    if not len(vertex_words):
        if len(starts):
            warn_of_text(starts[0])
        return []
    number_counts = np.diff(keywords, append=len(starts)) - 1
    if len(wrong := vertex_words[number_counts[vertex_words] != 3]):
        place, count = places[wrong[0]], number_counts[wrong[0]]
        raise ModelError(f"{line_at(place)}: a vertex needs 3 numbers, but has {count}")
    # Numbers belong after `vertex` and `normal`, or after a `facet` that lacks its `normal`.
    allowed = np.where((kinds == _VERTEX) | (kinds == _NORMAL) | (kinds == _FACET_WORD), 3, 0)
    if keywords[0]:
        warn_of_text(starts[0])
    elif len(stray := np.flatnonzero(number_counts > allowed)):
        warn_of_text(starts[keywords[stray[0]] + 1 + allowed[stray[0]]])
    if kinds[-1] != _END:
        raise ModelError(f"{line_at(len(text))}: the solid ends inside a facet")

    firsts, stops = starts[keywords[vertex_words] + 1], places[vertex_words + 1]
    rows = NumberRows.parse(_joined_spans(characters, firsts, stops))
    if (bad := rows.first_bad_value(3)) is not None:
        raise ModelError(f"{line_at(firsts[rows.row_of(bad)])}: {rows.complaint(bad)}")
    if b"nan" in text or b"inf" in text or b"#" in text:
        source.warn(_BAD_NORMALS)

    # A facet is a run of vertices with no other keyword between them.
    is_first = np.diff(vertex_words, prepend=-2) > 1
    sizes = np.diff(np.flatnonzero(is_first), append=len(vertex_words))
    return [(rows.columns(0, 3), sizes)]


def _joined_spans(characters: NDArray[np.uint8], firsts: Ints, stops: Ints) -> bytes:
    """The text from each first to its stop, as one line each. Each ends in white space."""
    edges = np.column_stack((firsts, stops)).ravel()
    is_kept = np.repeat(np.arange(len(edges)) % 2 == 1, np.diff(edges, prepend=0))
    kept = characters[: len(is_kept)][is_kept]
    kept[kept == NEWLINE] = SPACE
    kept[np.cumsum(stops - firsts) - 1] = NEWLINE
    return bytes(kept)
