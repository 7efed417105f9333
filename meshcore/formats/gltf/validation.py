"""From parsed JSON to a `Document`, dropping what is malformed if it moves no vertex."""

import re
from typing import Any

import msgspec

from meshcore.errors import ModelError
from meshcore.formats.gltf.document import (
    Animation,
    Document,
    DocumentExtensions,
    Mesh,
    Node,
    Scene,
    Skin,
)
from meshcore.formats.gltf.material_structs import Image, Material, Sampler, Texture
from meshcore.formats.source import Source

_APPEARANCE = {"materials": Material, "textures": Texture, "images": Image, "samplers": Sampler}
#: Properties of the other objects that move no vertex, as places such as ".primitives[0].material".
_DISPENSABLE = {
    "nodes": (Node, r"\.name"),
    "meshes": (Mesh, r"\.name|\.primitives\[\d+\]\.material"),
    "scenes": (Scene, r"\.name"),
    "animations": (Animation, r"\.name"),
    "skins": (Skin, r"\.skeleton"),
}
_STEP = re.compile(r"\.(\w+)|\[(\d+)\]")
_MOST_REPAIRS_OF_ONE_OBJECT = 64


def to_document(tree: dict[str, Any], source: Source) -> Document:
    document = _converted(tree, Document)
    if isinstance(document, tuple):
        for collection, kind in _APPEARANCE.items():
            if not isinstance(tree.setdefault(collection, []), list):
                source.warn(f"Its {collection} are left out, as they are not a list.")
                tree[collection] = []
            for index, entry in enumerate(tree[collection]):
                tree[collection][index] = _repaired(entry, kind, f"{collection}[{index}]", source)
        for collection, (kind, places) in _DISPENSABLE.items():
            entries = tree.get(collection)
            for index, entry in enumerate(entries if isinstance(entries, list) else ()):
                _drop_faults(entry, kind, f"{collection}[{index}]", source, places)
        extensions = tree.get("extensions", {})
        tree["extensions"] = _repaired(extensions, DocumentExtensions, "extensions", source)
        document = _converted(tree, Document)
    if isinstance(document, tuple):
        place, fault = document
        raise ModelError(f"{place.lstrip('.') or 'the document'}: {fault}")
    assert isinstance(document, Document)
    return document


def _converted(tree: Any, kind: type) -> object | tuple[str, str]:
    """The struct, or else the place of the first fault, such as ".nodes[1]", and what it is."""
    try:
        # Not strict, because 3.0 is a legal way to write an integer (section 2.7).
        struct: object = msgspec.convert(tree, kind, strict=False)
    except msgspec.ValidationError as cause:
        fault, _, place = str(cause).partition(" - at `$")
        return place.rstrip("`"), fault
    return struct


def _repaired(entry: Any, kind: type, name: str, source: Source) -> Any:
    """`entry` without its malformed properties, or if it is beyond repair, an empty object."""
    return entry if _drop_faults(entry, kind, name, source, ".*") else {}


def _drop_faults(entry: Any, kind: type, name: str, source: Source, places: str) -> bool:
    """Delete malformed properties whose places match `places`. True if no fault is left."""
    for _ in range(_MOST_REPAIRS_OF_ONE_OBJECT):
        if not isinstance(result := _converted(entry, kind), tuple):
            return True
        place, fault = result
        if not re.fullmatch(places, place):
            break
        source.warn(f"The value of {name}{place} is left out: {fault}.")
        value, innermost = entry, None
        for key, index in _STEP.findall(place):
            if isinstance(value, dict) and key in value:
                innermost, value = (value, key), value[key]
            elif isinstance(value, list) and index:
                value = value[int(index)]
        if innermost is None:
            break
        del innermost[0][innermost[1]]
    return False
