"""Small files that between them use everything the loaders read."""

import struct

import DracoPy
import meshopt
import numpy as np

from benchmarks.fbx_files import Fbx
from meshcore import compose
from tests.support.gltf import TRIANGLE, Gltf, image_bytes
from tests.support.rigs import CUBE, CUBE_INDICES, turn

SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
HOUSE, HOUSE_FACES = [*SQUARE, [0.5, 2, 0]], [[0, 1, 2, 3], [3, 2, 4]]
#: An L of area 5, which a fan from its first corner overfills.
ELL = [(3, 0), (3, 1), (1, 1), (1, 3), (0, 3), (0, 0)]


def rich_fbx():
    """In centimetres, a textured house whose clip moves its skin and its blend shape."""
    fbx = Fbx()
    hip = fbx.node("hip", translation=(0, 100, 0))
    knee = fbx.node("knee", hip, translation=(100, 0, 0))
    body = fbx.node("body")
    corners = np.concatenate(HOUSE_FACES)
    house = np.multiply(HOUSE, 100)
    mesh = fbx.mesh(
        [body], house, HOUSE_FACES, normals=[[0, 0, 1]] * 7, uvs=house[corners, :2] / 200
    )
    fbx.texture(fbx.material(body, "brick"), "brick.png", content=image_bytes())
    weights = [[1, 0], [0, 1], [0, 1], [1, 0], [0.5, 0.5]]
    fbx.skin(mesh, [hip, knee], weights, compose([[0, 100, 0], [100, 100, 0]]))
    roof = fbx.blend_channel(mesh, "roof", {100: ([4], [[0, 0, 100]])})
    fbx.stack(
        "kick",
        (knee, "Lcl Rotation", [0, 1], [[0, 0, 0], [0, 0, 90]]),
        (roof, "DeformPercent", [0, 1], [[0], [100]]),
    )
    return fbx


def rich_gltf():
    """A skinned, morphed and textured triangle, a sparse and instanced one, and two clips."""
    gltf = Gltf()
    hip = gltf.node(name="hip", translation=[0, 1, 0], rotation=turn([0, 0, 1], 30))
    knee = gltf.node(hip, name="knee", matrix=compose([1, 0, 0], scale=[1, 2, 1]).ravel())
    sampler = gltf.add("samplers", wrapS=33071)
    transform = {"KHR_texture_transform": {"scale": [2, 2], "rotation": 0.5}}
    texture = {"index": gltf.texture(image_bytes(), sampler=sampler), "extensions": transform}
    body = gltf.primitive(
        TRIANGLE,
        [0, 1, 2],
        targets=[[0, 0, 1]],
        NORMAL=[0, 0, 1],
        TEXCOORD_0=TRIANGLE[:, :2],
        COLOR_0=gltf.accessor([[255, 0, 0, 255]] * 3, "u1", normalized=True),
        JOINTS_0=[0, 1, 0, 0],
        WEIGHTS_0=[0.5, 0.5, 0, 0],
        material=gltf.material(texture=texture, alphaMode="MASK", alphaCutoff=0.3),
    )
    skin = gltf.skin([hip, knee], compose([[0, -1, 0], [-1, -1, 0]]), skeleton=hip)
    node = gltf.node(mesh=gltf.mesh(body, weights=[0.5]), skin=skin)
    sparse = gltf.accessor(TRIANGLE, sparse=sparse_rows(gltf, [2], [[0, 0.5, 0]]), max=[1, 0.5, 0])
    copies = gltf.instancing(TRANSLATION=[[0, 0, 0], [3, 0, 0]], SCALE=[[1, 1, 1], [2, 2, 2]])
    gltf.show(gltf.primitive(sparse, mode=5), parent=knee, extensions=copies, scale=[1, 1, 2])
    gltf.animation(
        "kick",
        (hip, "rotation", [0, 1], [turn([1, 0, 0], 0), turn([1, 0, 0], 90)]),
        (hip, "scale", [0, 1], np.arange(18).reshape(6, 3) / 9, "CUBICSPLINE"),
        (node, "weights", [0, 0.5], [0, 1], "STEP"),
    )
    gltf.animation("point", (None, f"/nodes/{node}/weights/0", [0, 2], [1, -1]))
    return gltf


def sparse_rows(gltf, rows, values):
    return {
        "count": len(rows),
        "indices": {"bufferView": gltf.view(np.uint16(rows).tobytes()), "componentType": 5123},
        "values": {"bufferView": gltf.view(np.float32(values).tobytes())},
    }


def draco_gltf(vertices=CUBE, damage=bytes, **options):
    """A cube skinned to node 0. `damage` may change the Draco stream."""
    gltf, count = Gltf(), len(vertices)
    skinning = {7: np.zeros((count, 4), np.uint16), 8: np.float32([[1, 0, 0, 0]] * count)}
    stream = DracoPy.encode(vertices, CUBE_INDICES, generic_attributes=skinning, **options)
    position = next(a for a in DracoPy.decode(stream).attributes if a["attribute_type"] == 0)
    ids = {"POSITION": position["unique_id"], "JOINTS_0": 7, "WEIGHTS_0": 8}
    box = {"min": vertices.min(axis=0), "max": vertices.max(axis=0)}
    attributes = {
        "POSITION": gltf.add("accessors", componentType=5126, count=count, type="VEC3", **box),
        "JOINTS_0": gltf.add("accessors", componentType=5123, count=count, type="VEC4"),
        "WEIGHTS_0": gltf.add("accessors", componentType=5126, count=count, type="VEC4"),
    }
    draco = {"bufferView": gltf.view(damage(stream)), "attributes": ids}
    primitive = {"attributes": attributes, "extensions": {"KHR_draco_mesh_compression": draco}}
    gltf.show(primitive, skin=gltf.skin([gltf.node(translation=[0, 0, 5])]))
    gltf.uses("KHR_draco_mesh_compression", required=True)
    return gltf


def meshopt_gltf(extension="EXT_meshopt_compression", index_mode="TRIANGLES"):
    gltf = Gltf(buffers=[{}, {"byteLength": 96, "extensions": {extension: {"fallback": True}}}])
    gltf.show(gltf.primitive())
    arrays = CUBE.astype(np.float32), CUBE_INDICES.astype(np.uint32).ravel()
    for index, (array, mode) in enumerate(zip(arrays, ("ATTRIBUTES", index_mode), strict=True)):
        packed = gltf["bufferViews"][gltf.view(meshopt.encode_gltf_buffer(array, mode))]
        layout = {"count": len(array), "byteStride": array[0].nbytes, "mode": mode}
        gltf["bufferViews"][index] |= {"buffer": 1, "extensions": {extension: packed | layout}}
    gltf.uses(extension, required=True)
    return gltf


def ply(encoding, vertices=HOUSE, faces=HOUSE_FACES):
    header = (
        f"ply\nformat {encoding} 1.0\ncomment an element\nelement vertex {len(vertices)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    rows = [("3f", v) for v in vertices] + [(f"B{len(f)}i", [len(f), *f]) for f in faces]
    return _ply_file(header, rows, encoding)


def _ply_file(header, rows, encoding):
    if encoding == "ascii":
        return (header + "\n".join(" ".join(map(str, row)) for _, row in rows)).encode()
    order = ">" if "big" in encoding else "<"
    return header.encode() + b"".join(struct.pack(order + codes, *row) for codes, row in rows)


def odd_ply(encoding):
    """A concave face and a triangle with colours and UVs of their own, a strip and an edge."""
    header = (
        f"ply\nformat {encoding} 1.0\nelement vertex 6\n"
        "property double x\nproperty double y\nproperty short z\nproperty float quality\n"
        "element face 2\nproperty list uchar uint vertex_indices\n"
        "property list int float texcoord\n"
        "property uchar red\nproperty uchar green\nproperty uchar blue\n"
        "element tristrips 1\nproperty list int int vertex_indices\n"
        "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n"
    )
    rows = [("2dhf", [x, y, 0, 0.5]) for x, y in ELL]
    rows += [("B6Ii3B", [6, 0, 1, 2, 3, 4, 5, 0, 255, 0, 0])]
    rows += [("B3Ii6f3B", [3, 0, 1, 2, 6, 0, 0, 1, 0, 1, 1, 0, 255, 0])]
    rows += [("9i", [8, 0, 1, 5, 2, -1, 2, 3, 4]), ("2i", [0, 4])]
    return _ply_file(header, rows, encoding)


def binary_stl(header=b"", codes=(0, 0)):
    facets = (
        struct.pack("<12fH", 0, 0, 1, *(TRIANGLE + z).ravel(), c) for z, c in enumerate(codes)
    )
    return header.ljust(80) + struct.pack("<I", len(codes)) + b"".join(facets)


ASCII_STL = """solid vertex normal test
 facet normal 0 0 1
  outer loop
   vertex 0 0 0
   vertex 1 0 0
   vertex 0 1.0e+0 0
  endloop
 endfacet
endsolid"""

OBJ = """# a house
o house
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
v 0.5 2 0
vt 0 0
vt 1 0.25
vn 0 0 1
f 1/1/1 2/2/1 3/1/1 4/2/1
f 4/1/1 3/2/1 5/1/1
"""


def corners(model):
    """The rest position of each corner of each triangle, line or point, part after part."""
    pose = model.pose()
    parts = enumerate(model.parts)
    return [p for i, part in parts for p in pose.vertices(i)[part.primitive.mesh.indices].tolist()]


def fingerprint(model):
    """Equal for two loads that give the same result."""
    poses = [model.pose(), *(model.pose(clip, 0.4) for clip in model.clips)]
    return corners(model), [pose.exact_bounds() for pose in poses], model.warnings, model.faults


def area(model):
    a, b, c = np.reshape(corners(model), (-1, 3, 3)).transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
