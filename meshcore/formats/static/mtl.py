"""An OBJ's material libraries. Trouble with them is never more than a warning."""

import re
from collections.abc import Iterable
from contextlib import suppress

from meshcore.errors import ModelError
from meshcore.formats.messages import quoted
from meshcore.formats.source import Source
from meshcore.formats.static.shapes import Textures, parse_numbers, read_named_file
from meshcore.formats.text import decode_lines
from meshcore.parts.material import Material

Statements = dict[str, str]

_MAP_OPTIONS = re.compile(
    r"(?:-(?:o|s|t|mm|bm|boost|texres)(?:\s+[-+.\d]+(?=\s))+\s+"
    r"|-(?:blendu|blendv|cc|clamp|imfchan|type|colorspace)\s+\S+\s+)*"
)


class MaterialLibrary:
    def __init__(self, libraries: Iterable[str], source: Source) -> None:
        """`libraries` holds what follows each `mtllib`."""
        self._source = source
        self._textures = Textures(source)
        self._statements: dict[str, Statements] = {}
        self._materials: dict[str, Material] = {}
        # Several names may share a line, but one name with spaces in it is commoner.
        names = (name for line in libraries for name in re.split(r"(?i)(?<=\.mtl)\s+", line))
        parsed: set[bytes] = set()
        for name in dict.fromkeys(names):
            try:
                data = read_named_file(source, name.strip('"'))
            except ModelError as cause:
                source.warn(f"Materials are left out: {cause}.")
                continue
            if data not in parsed:
                parsed.add(data)
                self._parse(decode_lines(data))

    def material(self, name: str) -> Material | None:
        if name in self._statements and name not in self._materials:
            self._materials[name] = self._build(name, self._statements[name])
        return self._materials.get(name)

    def _parse(self, text: str) -> None:
        statements: Statements = {}
        for line in text.split("\n"):
            keyword, rest = [*line.strip().split(None, 1), "", ""][:2]
            if keyword.lower() == "newmtl":
                statements = self._statements[" ".join(rest.split())] = {}
            else:
                statements[keyword.lower()] = rest

    def _build(self, name: str, statements: Statements) -> Material:
        def fractions(keyword: str, default: float) -> list[float]:
            words = statements.get(keyword, "").partition("#")[0].split()
            with suppress(ModelError):
                return [min(max(value, 0.0), 1.0) for value in parse_numbers(words)] or [default]
            self._source.warn(f"The material {quoted(name)} has a `{keyword}` that is not numbers.")
            return [default]

        texture = None
        if image := _MAP_OPTIONS.sub("", statements.get("map_kd", ""), count=1):
            texture = self._textures.get(image.strip('"'))
        # As in Blender, a texture replaces the diffuse colour, which exporters leave grey or black.
        color = [1.0] * 3 if texture else (fractions("kd", 0.8) * 3)[:3]
        # Exporters disagree on which way `Tr` runs, but none means 1 to make a surface invisible.
        alpha = fractions("d", 1.0)[0] if "d" in statements else 1 - fractions("tr", 0.0)[0] or 1.0
        return Material((*color, alpha), texture, "BLEND" if alpha < 1 else "OPAQUE")
