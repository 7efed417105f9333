"""Small meshes that all differ, as arrays and as glTF files."""

import io
import json
import struct
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks.scenery import FOV, NEAR
from meshcore import compose
from meshcore.arrays import Floats, Floats32
from renderer import Camera

FAR = 200
#: Back to back, so that each sees half of the props, and none that the other does.
CAMERAS = [Camera.perspective((0, 0, 0), (0, 0, way), FOV, near=NEAR, far=FAR) for way in (-1, 1)]

_AROUND, _UP = 10, 5
_ROWS, _COLUMNS = (each.ravel() for each in np.mgrid[: _UP + 1, :_AROUND])
_HERE = np.arange(_AROUND * _UP)
_NEXT = _HERE - _HERE % _AROUND + (_HERE + 1) % _AROUND
#: 100 triangles over 60 vertices: a barrel with no lids.
INDICES = np.stack(
    (_HERE, _HERE + _AROUND, _NEXT, _NEXT, _HERE + _AROUND, _NEXT + _AROUND), 1, dtype=np.uint32,
    casting="unsafe",
).ravel()  # fmt: skip
UVS = np.stack((_COLUMNS / _AROUND, _ROWS / _UP), 1, dtype=np.float32)


class Props(NamedTuple):
    #: (N, 60, 3): each prop's own shape.
    vertices: Floats32
    #: (N, 4, 4). With two sides, the first half is before the first camera.
    transforms: Floats


def props(count: int, sides: int = 1) -> Props:
    """`count` of them wholly in view of each of the first `sides` of `CAMERAS`."""
    rng, total = np.random.default_rng(0), count * sides
    angles = 2 * np.pi * _COLUMNS / _AROUND
    radii = (0.2 + np.sin(np.pi * _ROWS / _UP)) * rng.uniform(0.35, 0.5, (total, len(angles)))
    heights = np.broadcast_to(_ROWS / _UP - 0.5, radii.shape)
    vertices = np.stack((radii * np.cos(angles), heights, radii * np.sin(angles)), -1)
    depths = rng.uniform(40, 120, (total, 1))
    places = depths * (rng.uniform(-1, 1, (total, 3)) * (0.9, 0.5, 0) - (0, 0, 1))
    places[count:] *= -1
    transforms = compose(places, rng.normal(size=(total, 4)), rng.uniform(1, 2, (total, 1)))
    return Props(vertices.astype(np.float32), transforms)


def images(count: int) -> list[Image.Image]:
    texels = np.random.default_rng(0).integers(64, 256, (count, 64, 64, 3), np.uint8)
    return [Image.fromarray(each) for each in texels]


def as_png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def as_glb(vertices: Floats32, png: bytes) -> bytes:
    """One textured prop. Each file holds its own copy of its image, as exported ones do."""
    runs = [vertices.tobytes(), UVS.tobytes(), INDICES.tobytes(), png]
    starts = np.cumsum([0, *map(len, runs)]).tolist()
    floats = {"componentType": 5126, "count": len(vertices)}
    corners = {"min": vertices.min(axis=0).tolist(), "max": vertices.max(axis=0).tolist()}
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}
        ],
        "textures": [{"source": 0}],
        "images": [{"bufferView": 3, "mimeType": "image/png"}],
        "accessors": [
            {"bufferView": 0, "type": "VEC3", **floats, **corners},
            {"bufferView": 1, "type": "VEC2", **floats},
            {"bufferView": 2, "type": "SCALAR", "componentType": 5125, "count": len(INDICES)},
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": start, "byteLength": len(run)}
            for start, run in zip(starts, runs, strict=False)
        ],
        "buffers": [{"byteLength": starts[-1]}],
    }
    body = _chunk(b"JSON", json.dumps(document).encode(), b" ")
    body += _chunk(b"BIN\0", b"".join(runs), b"\0")
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def _chunk(kind: bytes, data: bytes, filler: bytes) -> bytes:
    data += filler * (-len(data) % 4)
    return struct.pack("<I4s", len(data), kind) + data
