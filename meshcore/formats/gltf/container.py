"""From a file's bytes to its JSON document and, for a GLB, its binary chunk."""

import re
import struct
from typing import Any

import msgspec
import numpy as np

from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.gltf.document import Document
from meshcore.formats.gltf.validation import to_document
from meshcore.formats.messages import quoted
from meshcore.formats.source import Source
from meshcore.formats.text import decode_text

_GLB_HEADER, _CHUNK_HEADER = struct.Struct("<4sII"), struct.Struct("<I4s")
_VERSION_1 = (
    "this is glTF 1.0, which cullproof does not read. Export it again as glTF 2.0, or convert it "
    "with `npx gltf-pipeline -i OLD -o NEW.glb`"
)
_STRING_OR_NAN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|(NaN|-?Infinity)')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{},'))


def open_container(data: bytes, source: Source) -> tuple[Document, memoryview | None]:
    chunk, binary = _split_glb(data) if data.startswith(b"glTF") else (data, None)
    # Some exporters pad the JSON chunk with zeros instead of spaces.
    text = decode_text(chunk).rstrip("\0").encode()
    _check_structure(text)
    text, flaw = _with_nan_quoted(text)
    tree = _parse_json(text)
    _check_version(tree)
    try:
        document = to_document(tree, source)
    except ModelError as refusal:
        raise ModelError(f"{refusal}; {flaw}" if flaw else str(refusal)) from None
    if flaw:
        source.warn(f"The file is not valid JSON: {flaw}. No geometry depends on that.")
    return document, binary


def _with_nan_quoted(text: bytes) -> tuple[bytes, str]:
    """Python prints NaN and Infinity bare. As strings, they fail only where they matter."""
    if b"NaN" not in text and b"Infinity" not in text:
        return text, ""
    first = next((found for found in _STRING_OR_NAN.finditer(text) if found[1]), None)
    if first is None:
        return text, ""
    line = text.count(b"\n", 0, first.start()) + 1
    mended = _STRING_OR_NAN.sub(lambda found: b'"NaN"' if found[1] else found[0], text)
    return mended, f"line {line} has a bare {first[1].decode()}"


def _split_glb(data: bytes) -> tuple[bytes, memoryview | None]:
    """Section 4.4."""
    if len(data) < _GLB_HEADER.size:
        raise ModelError("the file is truncated inside its GLB header")
    _, version, length = _GLB_HEADER.unpack_from(data)
    if version != 2:
        raise ModelError(_VERSION_1 if version == 1 else f"GLB version {version} is not supported")
    if length > len(data):
        raise ModelError(
            f"the file is truncated: its GLB header says {length:,} bytes, but it has {len(data):,}"
        )
    chunks: list[tuple[bytes, memoryview]] = []
    offset = _GLB_HEADER.size
    # The JSON chunk is first and the binary one second. Any others belong to extensions.
    while len(chunks) < 2 and offset + _CHUNK_HEADER.size <= length:
        size, kind = _CHUNK_HEADER.unpack_from(data, offset)
        start = offset + _CHUNK_HEADER.size
        if start + size > length:
            raise ModelError(
                f"GLB chunk {len(chunks)} is truncated: it should end at byte {start + size:,}, "
                f"but the file ends at {length:,}"
            )
        offset = start + size
        chunks.append((kind, memoryview(data)[start:offset]))
    if not chunks or chunks[0][0] != b"JSON":
        raise ModelError("GLB chunk 0 is not the JSON chunk")
    return bytes(chunks[0][1]), dict(chunks).get(b"BIN\0")


def _parse_json(text: bytes) -> Any:
    try:
        tree = msgspec.json.decode(text)
    except msgspec.DecodeError as cause:
        raise ModelError(_json_fault(text, str(cause))) from None
    return _without_unset(tree) if b"null" in text or b"[]" in text else tree


def _check_structure(text: bytes) -> None:
    """Measure the JSON before a recursive parser builds it."""
    unescaped = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _NOT_STRUCTURE), np.uint8)
    limits.JSON_TOKENS.check(len(marks))
    marks = marks[~np.logical_xor.accumulate(marks == ord('"'))]
    steps = np.zeros(256, np.int8)
    steps[list(b"[{")], steps[list(b"]}")] = 1, -1
    limits.JSON_NESTING.check(int(steps[marks].cumsum(dtype=np.int32).max(initial=0)))


def _json_fault(text: bytes, message: str) -> str:
    if "truncated" in message:
        return f"the JSON is truncated: it stops, unfinished, after {len(text):,} bytes"
    position = re.search(r"\(byte (\d+)\)", message)
    if position is None:
        return f"the JSON cannot be read: {message}"
    byte = int(position[1])
    line = text.count(b"\n", 0, byte) + 1
    nearby = " ".join(text[max(byte - 30, 0) : byte + 15].decode(errors="replace").split())
    return f"line {line}: {message}, near {quoted(nearby)}"


def _without_unset(tree: Any) -> Any:
    """Serialisers in many languages write an unset property as null or [], whatever its type."""
    if isinstance(tree, dict):
        return {
            key: _without_unset(value) for key, value in tree.items() if value not in (None, [])
        }
    return [_without_unset(value) for value in tree] if isinstance(tree, list) else tree


def _check_version(tree: Any) -> None:
    top = tree if isinstance(tree, dict) else {}
    asset = top.get("asset")
    version = str(asset.get("version", "")) if isinstance(asset, dict) else ""
    major = version.strip().partition(".")[0]
    # In glTF 1.0 the version was optional, and collections were objects keyed by name.
    if major == "1" or (not version and isinstance(top.get("meshes"), dict)):
        raise ModelError(_VERSION_1)
    if not version:
        raise ModelError("this is JSON, but not glTF: it has no asset.version")
    if major != "2":
        raise ModelError(f"asset.version: glTF {quoted(version)} is not supported, only 2.x")
    # A later 2.x is readable unless it says that it is not (section 2.5).
    least = str(asset.get("minVersion", "")).strip() if isinstance(asset, dict) else ""
    found = re.match(r"(\d{1,9})(?:\.(\d{1,9}))?", least)
    if found and (int(found[1]), int(found[2] or 0)) > (2, 0):
        raise ModelError(
            f"asset.minVersion: the file needs a reader of glTF {quoted(least)} or later, and "
            "cullproof reads 2.0. Export it as glTF 2.0"
        )
