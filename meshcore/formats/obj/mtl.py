"""An OBJ's material libraries. Trouble with them is never more than a warning."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress

from meshcore.errors import ModelError
from meshcore.formats.limits import LARGEST_VALUE
from meshcore.formats.messages import quoted
from meshcore.formats.named_files import Textures, metallic_roughness, read_named_file
from meshcore.formats.source import Source
from meshcore.formats.text import decode_lines
from meshcore.parts.material import Material, Texture

Statements = dict[str, str]

_MAP_OPTIONS = re.compile(
    r"(?:-(?:o|s|t|mm|bm|boost|texres)(?:\s+[-+.\d]+(?=\s))+\s+"
    r"|-(?:blendu|blendv|cc|clamp|imfchan|type|colorspace)\s+\S+\s+)*"
)
# A bump map should hold heights, but exporters put normal maps there too. Only the name tells.
_NORMAL_MAP_NAME = re.compile(r"normal|nrm|_(n|nor|ddn)[._]", re.IGNORECASE)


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
            self._materials[name] = self._build(name)
        return self._materials.get(name)

    def _parse(self, text: str) -> None:
        statements: Statements = {}
        for line in text.split("\n"):
            keyword, rest = [*line.strip().split(None, 1), "", ""][:2]
            if keyword.lower() == "newmtl":
                statements = self._statements[" ".join(rest.split())] = {}
            else:
                statements[keyword.lower()] = rest

    def _build(self, name: str) -> Material:
        statements = self._statements[name]

        def share(keyword: str, default: float) -> float:
            return self._numbers(name, keyword, default)[0]

        texture, emissive_map = self._texture(name, "map_kd"), self._texture(name, "map_ke")
        # As in Blender, a texture replaces its colour, which exporters leave grey or black.
        color = [1.0] * 3 if texture else self._numbers(name, "kd", 0.8)
        emissive = self._numbers(name, "ke", 0.0, LARGEST_VALUE)
        if "map_ke" in statements:
            emissive = [1.0 if emissive_map else 0.0] * 3
        # Exporters disagree on which way `Tr` runs, but none means 1 to make a surface invisible.
        alpha = share("d", 1.0) if "d" in statements else 1 - share("tr", 0.0) or 1.0
        bumps = (k for k in ("map_bump", "bump") if _NORMAL_MAP_NAME.search(statements.get(k, "")))
        return Material(
            (*color, alpha),
            texture,
            "BLEND" if alpha < 1 else "OPAQUE",
            normal_texture=self._texture(name, "norm" if "norm" in statements else next(bumps, "")),
            emissive=tuple(emissive),
            emissive_texture=emissive_map,
            **metallic_roughness(
                share("pm", 0.0),
                share("pr", 1.0),
                self._texture(name, "map_pm"),
                self._texture(name, "map_pr"),
            ),
        )

    def _numbers(self, name: str, keyword: str, default: float, most: float = 1.0) -> list[float]:
        """Three numbers from 0 to `most`. One stands for all three."""
        words = self._statements[name].get(keyword, "").partition("#")[0].split()
        with suppress(ValueError):
            numbers = [float(word.replace(",", ".")) for word in words] or [default]
            if all(map(math.isfinite, numbers)):
                return [min(max(number, 0.0), most) for number in (numbers * 3)[:3]]
        self._source.warn(f"The material {quoted(name)} has a `{keyword}` that is not numbers.")
        return [default] * 3

    def _texture(self, name: str, keyword: str) -> Texture | None:
        image = _MAP_OPTIONS.sub("", self._statements[name].get(keyword, ""), count=1)
        return self._textures.get(image.strip('"')) if image else None
