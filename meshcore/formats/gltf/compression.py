"""Draco and meshopt. Their decoders allocate what a stream declares, so that is counted first."""

from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.extra import import_extra, is_installed
from meshcore.formats.gltf.document import Draco, MeshoptView

# Generous: the decoder's connectivity tables, and a few attributes on each vertex.
_DRACO_BYTES_PER_ELEMENT = 64
_DRACO_METADATA_FLAG = 0x80


@dataclass(frozen=True)
class DracoMesh:
    attributes: dict[str, NDArray[Any]]
    #: None for a point cloud.
    faces: NDArray[Any] | None


def should_decode(module: str, *, has_fallback: bool) -> bool:
    """A file that also holds its data uncompressed loads without the decoder."""
    return not has_fallback or is_installed(module)


def decode_meshopt(data: memoryview, view: MeshoptView, budget: limits.Budget) -> memoryview:
    meshopt = import_extra("meshopt", "meshopt compression")
    budget.allocate(view.count * view.byte_stride)
    try:
        rows = meshopt.decode_gltf_buffer(
            data, view.count, view.byte_stride, view.mode, view.filter
        )
    except ValueError as cause:
        raise ModelError(f"its meshopt data is corrupt: {cause}") from None
    return memoryview(rows.reshape(-1).view(np.uint8))


def decode_draco(data: memoryview, draco: Draco, budget: limits.Budget) -> DracoMesh:
    decoder = import_extra("DracoPy", "Draco compression")
    stream = bytes(data)
    budget.allocate(_draco_element_count(BytesIO(stream)) * _DRACO_BYTES_PER_ELEMENT)
    try:
        mesh = decoder.decode(stream)
        found = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
        faces = np.asarray(mesh.faces) if hasattr(mesh, "faces") else None
    except Exception as cause:  # the binding raises many kinds
        raise ModelError(f"its Draco data is corrupt: {cause}") from None
    for name, unique_id in draco.attributes.items():
        if found.get(unique_id) is None:
            raise ModelError(f"its Draco data has no attribute {unique_id}, for {name!r}")
    return DracoMesh({name: found[key] for name, key in draco.attributes.items()}, faces)


def _draco_element_count(stream: BytesIO) -> int:
    """Vertices plus faces, from the header (Draco bitstream specification, version 2.2)."""
    header = stream.read(11)
    if len(header) < 11 or not header.startswith(b"DRACO"):
        raise ModelError("its Draco data is corrupt: there is no Draco header")
    major, minor, is_mesh, is_edgebreaker, _, flags = header[5:]
    if (major, minor) < (2, 2):
        raise ModelError(f"its Draco data has version {major}.{minor}, but glTF needs 2.2 or later")
    if flags & _DRACO_METADATA_FLAG:
        for _ in range(_varint(stream)):
            _varint(stream)
            _skip_metadata(stream, 0)
        _skip_metadata(stream, 0)
    if not is_mesh:
        return int.from_bytes(stream.read(4), "little")
    if is_edgebreaker:
        stream.read(1)
    return _varint(stream) + _varint(stream)


def _skip_metadata(stream: BytesIO, depth: int) -> None:
    if depth > limits.JSON_NESTING.most:
        raise ModelError("its Draco data is corrupt: the metadata is nested too deeply")
    for _ in range(_varint(stream)):
        stream.read(int.from_bytes(stream.read(1)))
        stream.read(_varint(stream))
    for _ in range(_varint(stream)):
        stream.read(int.from_bytes(stream.read(1)))
        _skip_metadata(stream, depth + 1)


def _varint(stream: BytesIO) -> int:
    value = 0
    for shift in range(0, 35, 7):
        if not (byte := stream.read(1)):
            break
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return value
    raise ModelError("its Draco data is corrupt: the header is unfinished")
