"""What a file is, going by its content."""

import re
from codecs import BOM_UTF8
from typing import Literal

from meshcore.errors import ModelError
from meshcore.formats.text import decode_lines

#: Lower-case endings to look for in a folder. Loading itself does not depend on them.
MODEL_SUFFIXES = frozenset({".glb", ".gltf", ".obj", ".ply", ".stl", ".vrm"})

Format = Literal["glTF", "OBJ", "PLY", "STL"]

STL_HEADER_SIZE, STL_FACET_SIZE = 84, 50

_EXPORT = "Export it as glTF 2.0 (.glb), for example from Blender with File > Export > glTF 2.0"
_FBX = f"this is an FBX file, which cullproof does not read. {_EXPORT}"
_BLEND = f"this is a Blender .blend file, which cullproof does not read. {_EXPORT}"
_ARCHIVE = "this is a compressed archive, not a model. Unpack it and open the model inside"
_ZSTD, _GZIP = b"\x28\xb5\x2f\xfd", b"\x1f\x8b\x08"
_OTHER_FORMATS = {
    b"Kaydara FBX Binary": _FBX,
    b"; FBX": _FBX,
    b"BLENDER": _BLEND,
    _ZSTD: f"{_ARCHIVE}. If it is a compressed Blender .blend file: {_EXPORT}",
    _GZIP: f"{_ARCHIVE}. If it is a compressed Blender .blend file: {_EXPORT}",
    b"PK\x03\x04": _ARCHIVE,
    b"PXR-USDC": f"this is a USD file, which cullproof does not read. {_EXPORT}",
    b"#usda": f"this is a USD file, which cullproof does not read. {_EXPORT}",
}
_OBJ_VERTEX = re.compile(r"^[ \t]*v[ \t]+[-+.\dnNiI\\]", re.MULTILINE)


def detect_format(data: bytes, suffix: str) -> Format:
    """`suffix` only chooses the message for a file that is none of them."""
    if not data:
        raise ModelError("the file is empty")
    # A binary STL begins with 80 bytes of anything at all, so only its length identifies it.
    stl_size = binary_stl_size(data)
    if STL_HEADER_SIZE < stl_size <= len(data) < stl_size + STL_FACET_SIZE:
        return "STL"
    if data.startswith(b"glTF"):
        return "glTF"
    head = decode_lines(data[:4096]).lstrip().lower()
    if re.match(r"ply\s", head):
        return "PLY"
    if head.startswith("{"):
        return "glTF"
    if head.startswith("solid"):
        return "STL"
    for start, message in _OTHER_FORMATS.items():
        if data.removeprefix(BOM_UTF8).startswith(start):
            raise ModelError(_BLEND if suffix.lower() == ".blend" else message)
    if _OBJ_VERTEX.search(decode_lines(data)):
        return "OBJ"
    if '"asset"' in head:  # behind a comment, say: the JSON parser will point at it
        return "glTF"
    if suffix.lower() == ".stl" and b"\0" in data[:STL_HEADER_SIZE]:
        return "STL"
    if head.startswith(("<!doctype html", "<html")):
        raise ModelError("this is a web page, not a model. Download the raw file instead")
    raise ModelError(
        "this is not a glTF, GLB, VRM, OBJ, PLY or STL file with geometry in it, or it is "
        f"truncated: it begins {data[:24]!r}"
    )


def binary_stl_size(data: bytes) -> int:
    """The length that `data` claims to have, if it is a binary STL."""
    facet_count = int.from_bytes(data[STL_HEADER_SIZE - 4 : STL_HEADER_SIZE], "little")
    return STL_HEADER_SIZE + STL_FACET_SIZE * facet_count
