"""FBX files built in memory, binary or ASCII, for the benchmarks and the tests.

Methods return the new object's id. Lengths are in the file's units, and angles in degrees.
"""

import base64
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

#: A name, its values, and the records inside it.
Record = tuple[str, Sequence[Any], list["Record"]]
#: An object's id, its property, key times in seconds, and a row of values for each key.
Curve = tuple[int, str, ArrayLike, ArrayLike]

_TICKS_PER_SECOND = 46_186_158_000
_LINEAR_KEYS = 0x4
_ARRAY_CODES = {"float64": b"d", "float32": b"f", "int32": b"i", "int64": b"l"}
_FOOTER = b"\xfa\xbc" + bytes(142) + bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
#: The right, up and front axes, each as an index and a sign.
Y_UP, Z_UP = ((0, 1), (1, 1), (2, 1)), ((0, 1), (2, 1), (1, -1))


class Fbx:
    def __init__(
        self, centimetres_per_unit: float = 1.0, axes: Sequence[tuple[int, int]] = Y_UP
    ) -> None:
        self._settings: dict[str, Any] = {"UnitScaleFactor": float(centimetres_per_unit)}
        for name, (axis, sign) in zip(("Coord", "Up", "Front"), axes, strict=True):
            self._settings |= {f"{name}Axis": axis, f"{name}AxisSign": sign}
        self._objects: list[Record] = []
        self._connections: list[Record] = []

    def add(self, kind: str, name: str, subkind: str, *inside: Record, **properties: Any) -> int:
        identity = 1000 + len(self._objects)
        values = np.int64(identity), (kind, name), subkind
        self._objects.append((kind, values, [_properties(properties), *inside]))
        return identity

    def connect(self, child: int, parent: int, slot: str = "") -> int:
        ids = np.int64(child), np.int64(parent)
        self._connections.append(_leaf("C", "OP", *ids, slot) if slot else _leaf("C", "OO", *ids))
        return child

    def node(
        self,
        name: str,
        parent: int = 0,
        translation: ArrayLike = (0, 0, 0),
        rotation: ArrayLike = (0, 0, 0),
        scale: ArrayLike = (1, 1, 1),
        **properties: Any,
    ) -> int:
        """By default it inherits its parent's transform whole, which is `InheritType` 1."""
        channels = {"Lcl Translation": translation, "Lcl Rotation": rotation, "Lcl Scaling": scale}
        properties = {"InheritType": 1} | channels | properties
        return self.connect(self.add("Model", name, "Null", **properties), parent)

    def mesh(
        self,
        nodes: Sequence[int],
        vertices: ArrayLike,
        faces: Sequence[Sequence[int]],
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        materials: ArrayLike | None = None,
    ) -> int:
        """`materials` has a number for each face. The others have a row for each corner."""
        corners = np.concatenate(faces).astype(np.int32)
        corners[np.cumsum([len(face) for face in faces]) - 1] ^= -1
        inside = [_leaf("Vertices", _doubles(vertices)), _leaf("PolygonVertexIndex", corners)]
        layer: list[Record] = []
        for kind, field, values in (
            ("Normal", "Normals", normals),
            ("UV", "UV", uvs),
            ("Color", "Colors", colors),
            ("Material", "Materials", materials),
        ):
            if values is not None:
                is_per_face = kind == "Material"
                fields = [
                    _leaf("MappingInformationType", "ByPolygon" + "Vertex" * (not is_per_face)),
                    _leaf("ReferenceInformationType", "IndexTo" * is_per_face + "Direct"),
                    _leaf(field, np.array(values, np.int32) if is_per_face else _doubles(values)),
                ]
                inside.append((f"LayerElement{kind}", [0], fields))
                entry = [_leaf("Type", f"LayerElement{kind}"), _leaf("TypedIndex", 0)]
                layer.append(("LayerElement", [], entry))
        mesh = self.add("Geometry", "", "Mesh", *inside, ("Layer", [0], layer))
        for node in nodes:
            self.connect(mesh, node)
        return mesh

    def skin(
        self,
        mesh: int,
        joints: Sequence[int],
        weights: ArrayLike,
        binds: ArrayLike,
        kind: str = "Linear",
    ) -> int:
        """`weights` is (vertices, joints). `binds` are the joints' world matrices when bound."""
        skin = self.connect(self.add("Deformer", "", "Skin", _leaf("SkinningType", kind)), mesh)
        for joint, column, bind in zip(
            joints, np.transpose(weights), np.asarray(binds), strict=True
        ):
            used = np.flatnonzero(column).astype(np.int32)
            fields = (
                _leaf("Indexes", used),
                _leaf("Weights", _doubles(column[used])),
                _leaf("Transform", _doubles(np.linalg.inv(bind))),
                _leaf("TransformLink", _doubles(bind)),
            )
            self.connect(joint, self.connect(self.add("Deformer", "", "Cluster", *fields), skin))
        return skin

    def blend_channel(
        self,
        mesh: int,
        name: str,
        shapes: Mapping[float, tuple[ArrayLike, ArrayLike]],
        percent: float = 0,
    ) -> int:
        """`shapes` holds vertex indices and their offsets, by the percentage where they peak."""
        deformer = self.connect(self.add("Deformer", "", "BlendShape"), mesh)
        stops = _leaf("FullWeights", _doubles(list(shapes)))
        channel = self.add(
            "Deformer", name, "BlendShapeChannel", stops, DeformPercent=float(percent)
        )
        for vertices, offsets in shapes.values():
            fields = (
                _leaf("Indexes", np.array(vertices, np.int32)),
                _leaf("Vertices", _doubles(offsets)),
            )
            self.connect(self.add("Geometry", name, "Shape", *fields), channel)
        return self.connect(channel, deformer)

    def material(self, node: int, name: str, **properties: Any) -> int:
        model = _leaf("ShadingModel", "phong")
        return self.connect(self.add("Material", name, "", model, **properties), node)

    def texture(
        self,
        material: int,
        path: str,
        slot: str = "DiffuseColor",
        content: bytes = b"",
        **properties: Any,
    ) -> int:
        name = _leaf("RelativeFilename", path)
        texture = self.connect(self.add("Texture", "", "", name, **properties), material, slot)
        if content:
            self.connect(self.add("Video", "", "Clip", name, _leaf("Content", content)), texture)
        return texture

    def stack(self, name: str, *curves: Curve, span: tuple[float, float] | None = None) -> int:
        """Without a `span`, in seconds, the stack does not say where it begins and ends."""
        ends = dict(zip(("LocalStart", "LocalStop"), _ticks(span or ()), strict=False))
        stack = self.add("AnimationStack", name, "", **ends)
        layer = self.connect(self.add("AnimationLayer", "", ""), stack)
        for target, slot, times, rows in curves:
            holder = self.connect(self.add("AnimationCurveNode", "", ""), layer)
            self.connect(holder, target, slot)
            columns = np.array(rows, np.float32).T
            for axis, values in zip("XYZ" if len(columns) == 3 else [slot], columns, strict=True):
                fields = (
                    _leaf("KeyTime", _ticks(times)),
                    _leaf("KeyValueFloat", values),
                    _leaf("KeyAttrFlags", np.array([_LINEAR_KEYS], np.int32)),
                    _leaf("KeyAttrDataFloat", np.zeros(4, np.float32)),
                    _leaf("KeyAttrRefCount", np.array([len(values)], np.int32)),
                )
                self.connect(self.add("AnimationCurve", "", "", *fields), holder, f"d|{axis}")
        return stack

    def to_ascii(self) -> bytes:
        lines = (line for record in self._records(7400) for line in _lines(record, ""))
        return "\n".join(["; FBX 7.4.0 project file", *lines]).encode()

    def to_binary(self, version: int = 7400, compress: bool = True) -> bytes:
        data = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", version))
        header = struct.Struct("<QQQB" if version >= 7500 else "<IIIB")

        def write(records: list[Record]) -> None:
            for name, values, inside in records:
                start, packed = len(data), b"".join(_packed(each, compress) for each in values)
                data.extend(bytes(header.size) + name.encode() + packed)
                if inside:
                    write(inside)
                header.pack_into(data, start, len(data), len(values), len(packed), len(name))
            data.extend(bytes(header.size))

        write(self._records(version))
        return bytes(data) + _FOOTER

    def _records(self, version: int) -> list[Record]:
        return [
            ("FBXHeaderExtension", [], [_leaf("FBXVersion", version)]),
            ("GlobalSettings", [], [_properties(self._settings)]),
            ("Objects", [], self._objects),
            ("Connections", [], self._connections),
        ]


def _leaf(name: str, *values: Any) -> Record:
    return name, values, []


def _doubles(values: ArrayLike) -> Any:
    return np.array(values, np.float64).ravel()


def _ticks(seconds: ArrayLike) -> Any:
    return np.rint(_doubles(seconds) * _TICKS_PER_SECOND).astype(np.int64)


def _properties(properties: Mapping[str, Any]) -> Record:
    rows = []
    for name, value in properties.items():
        if np.ndim(value):
            rows.append(_leaf("P", name, "Vector3D", "", "A", *_doubles(value).tolist()))
        else:
            kind = {float: "double", int: "int"}.get(type(value), "KTime")
            rows.append(_leaf("P", name, kind, "", "A", value))
    return "Properties70", [], rows


def _packed(value: Any, compress: bool) -> bytes:
    if isinstance(value, np.ndarray):
        data = zlib.compress(value.tobytes(), 1) if compress else value.tobytes()
        return (
            _ARRAY_CODES[value.dtype.name]
            + struct.pack("<3I", value.size, compress, len(data))
            + data
        )
    if isinstance(value, tuple):
        value = "\0\1".join(reversed(value))
    if isinstance(value, str | bytes):
        code, data = (b"S", value.encode()) if isinstance(value, str) else (b"R", value)
        return code + struct.pack("<I", len(data)) + data
    code, layout = {float: (b"D", "<d"), int: (b"I", "<i")}.get(type(value), (b"L", "<q"))
    return code + struct.pack(layout, value)


def _lines(record: Record, indent: str) -> Iterator[str]:
    name, values, inside = record
    yield f"{indent}{name}: {', '.join(map(_printed, values))}{' {' if inside else ''}"
    for each in inside:
        yield from _lines(each, indent + "\t")
    if inside:
        yield f"{indent}}}"


def _printed(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"*{value.size} {{\na: {','.join(map(str, value.tolist()))}\n}}"
    if isinstance(value, bytes):
        return f', "{base64.b64encode(value).decode()}"'
    if isinstance(value, tuple):
        value = "::".join(value)
    return f'"{value}"' if isinstance(value, str) else str(value)
