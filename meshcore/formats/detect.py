"""What a file is, going by its content."""

import re
from codecs import BOM_UTF8

from meshcore.errors import ModelError
from meshcore.formats.text import decode_lines, plain_lines
from meshcore.model.origin import FileFormat

STL_HEADER_SIZE, STL_FACET_SIZE = 84, 50
FBX_MAGIC = b"Kaydara FBX Binary"

_EXPORT = "Export it as glTF 2.0 (.glb), for example from Blender with File > Export > glTF 2.0"
_BLEND = f"this is a Blender .blend file, which cullproof does not read. {_EXPORT}"
_ARCHIVE = "this is a compressed archive, not a model. Unpack it and open the model inside"
_ZSTD, _GZIP = b"\x28\xb5\x2f\xfd", b"\x1f\x8b\x08"
_OTHER_FORMATS = {
    b"BLENDER": _BLEND,
    _ZSTD: f"{_ARCHIVE}. If it is a compressed Blender .blend file: {_EXPORT}",
    _GZIP: f"{_ARCHIVE}. If it is a compressed Blender .blend file: {_EXPORT}",
    b"PK\x03\x04": _ARCHIVE,
    b"PXR-USDC": f"this is a USD file, which cullproof does not read. {_EXPORT}",
    b"#usda": f"this is a USD file, which cullproof does not read. {_EXPORT}",
}
#: How each text format begins, in lower case.
_OPENINGS: dict[FileFormat, re.Pattern[str]] = {
    "ply": re.compile(r"ply\s"),
    "gltf": re.compile(r"\{"),
    "stl": re.compile(r"solid"),
    "fbx": re.compile(r";\s*fbx|(;[^\n]*\n\s*)*fbxheaderextension\s*:"),
}
_OBJ_VERTEX = re.compile(rb"^[ \t]*v[ \t]+[-+.\dni\\]", re.MULTILINE | re.IGNORECASE)
_HEAD_SIZE = 4096


def detect_format(data: bytes, suffix: str) -> FileFormat:
    """`suffix` counts only for a file whose content matches no format."""
    if not data:
        raise ModelError("the file is empty")
    # A binary STL begins with 80 bytes of anything at all, so only its length identifies it.
    stl_size = binary_stl_size(data)
    if STL_HEADER_SIZE < stl_size <= len(data) < stl_size + STL_FACET_SIZE:
        return "stl"
    if data.startswith(b"glTF"):
        return "gltf"
    if data.startswith(FBX_MAGIC):
        return "fbx"
    head = decode_lines(data[:_HEAD_SIZE]).lstrip().lower()
    for file_format, opening in _OPENINGS.items():
        if opening.match(head):
            return file_format
    for start, message in _OTHER_FORMATS.items():
        if data.removeprefix(BOM_UTF8).startswith(start):
            raise ModelError(_BLEND if suffix.lower() == ".blend" else message)
    if _OBJ_VERTEX.search(head.encode()) or _OBJ_VERTEX.search(plain_lines(data)):
        return "obj"
    if '"asset"' in head:  # behind a comment, say: the JSON parser will point at it
        return "gltf"
    if suffix.lower() == ".stl" and b"\0" in data[:STL_HEADER_SIZE]:
        return "stl"
    if head.startswith(("<!doctype html", "<html")):
        raise ModelError("this is a web page, not a model. Download the raw file instead")
    raise ModelError(
        "this is not a glTF, GLB, VRM, FBX, OBJ, PLY or STL file with geometry in it, or it is "
        f"truncated: it begins {data[:24]!r}"
    )


def binary_stl_size(data: bytes) -> int:
    """The length that `data` claims to have, if it is a binary STL."""
    facet_count = int.from_bytes(data[STL_HEADER_SIZE - 4 : STL_HEADER_SIZE], "little")
    return STL_HEADER_SIZE + STL_FACET_SIZE * facet_count
