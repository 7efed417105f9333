"""glTF and GLB files built in memory.

    gltf = Gltf()
    joint = gltf.node(name="hip")
    body = gltf.mesh(gltf.primitive(JOINTS_0=[0, 0, 0, 0], WEIGHTS_0=[1, 0, 0, 0]))
    gltf.node(mesh=body, skin=gltf.skin([joint]))
    gltf.animation("dash", (joint, "translation", [0, 1], [[0, 0, 0], [10, 0, 0]]))
    model = gltf.load(tmp_path)

Methods return the new object's index, and their keywords are glTF's own property names. The
document is a plain dict, open to any edit: `gltf["accessors"][0]["max"] = [0, 0, 0]`.
"""

import base64
import copy
import io
import json
import struct

import numpy as np
from PIL import Image

from meshcore import load_model
from tests.support.rigs import CUBE, CUBE_INDICES

TRIANGLE = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])

COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf(dict):
    def __init__(self, **properties):
        super().__init__(asset={"version": "2.0"}, **properties)
        self.binary = bytearray()

    def add(self, collection, **properties):
        self.setdefault(collection, []).append(_plain(properties))
        return len(self[collection]) - 1

    def uses(self, extension, required=False):
        for key in ["extensionsUsed", "extensionsRequired"][: 1 + required]:
            self[key] = sorted({*self.get(key, []), extension})

    def view(self, data, **properties):
        self.binary += bytes(-len(self.binary) % 4)
        start = len(self.binary)
        self.binary += data
        properties = {"buffer": 0, "byteOffset": start, "byteLength": len(data)} | properties
        return self.add("bufferViews", **properties)

    def accessor(self, values, dtype="f4", **properties):
        """One element for each row of `values`, with a true min and max."""
        rows = np.asarray(values, dtype).reshape(len(values), -1)
        described = {
            "bufferView": self.view(rows.tobytes()),
            "componentType": COMPONENT_TYPES[dtype],
            "count": len(rows),
            "type": TYPES[rows.shape[1]],
        }
        if np.isfinite(rows).all():
            described |= {"min": rows.min(axis=0), "max": rows.max(axis=0)}
        return self.add("accessors", **described | properties)

    def primitive(self, positions=None, indices=None, targets=(), **rest):
        """A primitive for `mesh`: by default a unit cube, and otherwise unindexed unless told.

        Upper-case keywords are attributes. Each attribute and target is an accessor's index, one
        row for each vertex, or one row for them all.
        """
        if positions is None:
            positions, indices = CUBE, CUBE_INDICES if indices is None else indices
        if not isinstance(positions, int):
            positions = self.accessor(positions)
        count = self["accessors"][positions]["count"]

        def per_vertex(values, dtype="f4"):
            if isinstance(values, int):
                return values
            return self.accessor(np.broadcast_to(values, (count, np.shape(values)[-1])), dtype)

        primitive = {"attributes": {"POSITION": positions}}
        for key, value in rest.items():
            if key.isupper():
                primitive["attributes"][key] = per_vertex(value, "u2" if "JOINTS" in key else "f4")
            else:
                primitive[key] = value
        if indices is not None:
            is_accessor = isinstance(indices, int)
            primitive["indices"] = (
                indices if is_accessor else self.accessor(np.ravel(indices), "u4")
            )
        if len(targets):
            primitive["targets"] = [{"POSITION": per_vertex(offsets)} for offsets in targets]
        return primitive

    def mesh(self, *primitives, **properties):
        """Without primitives, a unit cube."""
        return self.add("meshes", primitives=primitives or [self.primitive()], **properties)

    def node(self, parent=None, **properties):
        index = self.add("nodes", **properties)
        if parent is not None:
            self["nodes"][parent].setdefault("children", []).append(index)
        return index

    def show(self, *primitives, **properties):
        """A node with a new mesh of these primitives."""
        return self.node(mesh=self.mesh(*primitives), **properties)

    def skin(self, joints, inverse_binds=None, **properties):
        """`inverse_binds` are (J, 4, 4), with translation in row 3."""
        if inverse_binds is not None:
            properties["inverseBindMatrices"] = self.accessor(inverse_binds)
        return self.add("skins", joints=joints, **properties)

    def instancing(self, **attributes):
        """A node's `extensions`, from rows of TRANSLATION, ROTATION and SCALE."""
        self.uses("EXT_mesh_gpu_instancing")
        accessors = {name: self.accessor(rows) for name, rows in attributes.items()}
        return {"EXT_mesh_gpu_instancing": {"attributes": accessors}}

    def animation(self, name, *channels):
        """Each channel is (node, path, times, values), and optionally an interpolation.

        A node of None makes `path` a KHR_animation_pointer.
        """
        entry = {"channels": [], "samplers": []} | ({"name": name} if name else {})
        for node, path, times, values, *interpolation in channels:
            target = {"node": node, "path": path}
            if node is None:
                self.uses("KHR_animation_pointer")
                pointer = {"KHR_animation_pointer": {"pointer": path}}
                target = {"path": "pointer", "extensions": pointer}
            width = 1 if "weights" in path else np.shape(values)[-1]
            output = self.accessor(np.reshape(values, (-1, width)))
            sampler = {"input": self.accessor(times), "output": output}
            entry["channels"].append({"sampler": len(entry["samplers"]), "target": target})
            entry["samplers"].append(
                sampler | dict(zip(["interpolation"], interpolation, strict=False))
            )
        return self.add("animations", **entry)

    def texture(self, image, **properties):
        """`image` is encoded bytes, or a URI."""
        where = {"uri": image} if isinstance(image, str) else {"bufferView": self.view(image)}
        return self.add("textures", source=self.add("images", **where), **properties)

    def material(self, color=(1, 1, 1, 1), texture=None, **properties):
        """`texture` is an index, or a whole textureInfo."""
        pbr = {"baseColorFactor": color}
        if texture is not None:
            pbr["baseColorTexture"] = {"index": texture} if isinstance(texture, int) else texture
        return self.add("materials", pbrMetallicRoughness=pbr, **properties)

    def document(self, uri=None):
        """The finished JSON. Unless scenes were added, there is one, of all the root nodes."""
        document = copy.deepcopy(dict(self))
        if self.binary:
            own = {"byteLength": len(self.binary)} | ({"uri": uri} if uri else {})
            document["buffers"] = [own, *document.get("buffers", [])[1:]]
        nodes = document.get("nodes", [])
        children = {child for node in nodes for child in node.get("children", [])}
        roots = [index for index in range(len(nodes)) if index not in children]
        document.setdefault("scenes", [{"nodes": roots}])
        return document

    def to_gltf(self, uri=None):
        """With a `uri`, saving `binary` there is up to the caller."""
        return json.dumps(self.document(uri or data_uri(self.binary)), indent=1).encode()

    def to_glb(self):
        return glb(self.document(), self.binary)

    def save(self, path):
        """As a self-contained .gltf if the name says so, and otherwise as a GLB."""
        path.write_bytes(self.to_gltf() if path.suffix == ".gltf" else self.to_glb())
        return path

    def load(self, folder, **options):
        return load_model(self.save(folder / "model.glb"), **options)


def glb(document, binary=b""):
    """`document` is a dict, or the JSON chunk's bytes."""
    text = document if isinstance(document, bytes) else json.dumps(document).encode()
    body = b""
    for kind, data, padding in ((b"JSON", text, b" "), (b"BIN\0", bytes(binary), b"\0")):
        if data:
            data += padding * (-len(data) % 4)
            body += struct.pack("<I4s", len(data), kind) + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def data_uri(data):
    return f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"


def image_bytes(color="red", size=(2, 2), image_format="PNG"):
    stream = io.BytesIO()
    Image.new("RGB", size, color).save(stream, image_format)
    return stream.getvalue()


def _plain(value):
    """Arrays and tuples as the lists and numbers that JSON has."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(each) for each in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
