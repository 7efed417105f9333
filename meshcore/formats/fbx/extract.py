"""A program that reads an FBX file from standard input, and writes `records` to standard output.

Its arguments are the folder that holds ufbx, the most memory to use and the most seconds to take.
It imports neither NumPy nor meshcore, because that would take longer than most files do.
"""

from __future__ import annotations

import ctypes
import faulthandler
import marshal
import math
import os
import sys
from array import array
from itertools import chain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from meshcore.formats.fbx import records

_LEAST_SAMPLE_RATE, _MOST_SAMPLE_RATE = 24.0, 240.0
_MOST_SAMPLES_BETWEEN_KEYS = 4096
_BYTES_PER_KEY = 64
#: The address space of Python itself, and how many times over it may hold what it decodes.
_PROGRAM_BYTES, _COPIES = 1 << 29, 2


def keep_alive(wrapper: Any) -> Any:
    """The workaround for the crashes of ufbx 0.0.5.

    The binding gives up a reference that it does not own each time it returns a cached element, and
    each time it exports a list as a buffer, so the object is freed while still in use. This raises
    the object's reference count beyond what any file can use up. It must be applied to every
    element before anything else is read, and to a list before its buffer is taken. The counts are
    then wrong for good, so the process must end with `os._exit`, and free nothing.
    """
    ctypes.c_ssize_t.from_address(id(wrapper)).value += 1 << 29
    return wrapper


class Extractor:
    def __init__(self, ufbx: Any, data: bytes, most_bytes: int) -> None:
        self._ufbx, self._bytes_left = ufbx, most_bytes
        axes = ufbx.CoordinateAxis
        self._scene = ufbx.load_memory(
            data,
            file_format=ufbx.FileFormat.FBX,
            target_axes=ufbx.CoordinateAxes(axes.POSITIVE_X, axes.POSITIVE_Y, axes.POSITIVE_Z),
            target_unit_meters=1.0,
            space_conversion=ufbx.SpaceConversion.MODIFY_GEOMETRY,
            handedness_conversion_axis=ufbx.MirrorAxis.Z,  # for left-handed files only
            # A node here has one transform, which its children inherit whole. FBX has more ways.
            geometry_transform_handling=ufbx.GeometryTransformHandling.HELPER_NODES,
            inherit_mode_handling=ufbx.InheritModeHandling.HELPER_NODES,
            index_error_handling=ufbx.IndexErrorHandling.NO_INDEX,
            use_blender_pbr_material=True,
            skip_skin_vertices=True,
            skip_mesh_parts=True,
        )
        for element in self._scene.elements:
            keep_alive(element)
        self._spend(self._scene.metadata.result_memory_used)
        root = self._scene.root_node
        is_root_idle = root.node_to_parent == ufbx.identity_matrix and not root.mesh
        self._nodes = [node for node in self._scene.nodes if not (node.is_root and is_root_idle)]
        self._indices = {node.typed_id: index for index, node in enumerate(self._nodes)}
        self._embedded: dict[int, bytes] = {}

    def scene(self) -> records.Scene:
        scene = self._scene
        curves = len(scene.line_curves) + len(scene.nurbs_curves)
        return {
            "metres_per_unit": scene.settings.unit_meters,
            "has_axes": self._ufbx.CoordinateAxis.UNKNOWN not in scene.settings.axes,
            "nodes": [self._node(node) for node in self._nodes],
            "meshes": [self._mesh(mesh) for mesh in scene.meshes],
            "materials": [self._material(material) for material in scene.materials],
            "stacks": [self._stack(stack) for stack in scene.anim_stacks],
            "left_out": {
                "curve": curves,
                "NURBS surface": len(scene.nurbs_surfaces),
                "constraint": len(scene.constraints),
            },
            "flaws": [(each.type.name, each.description) for each in scene.metadata.warnings],
        }

    def _node(self, node: Any) -> records.Node:
        helper = "geometry" if node.is_geometry_transform_helper else "scale" * node.is_scale_helper
        owner = node
        while owner.is_geometry_transform_helper or owner.is_scale_helper:
            owner = owner.parent
        transform = node.local_transform
        return {
            "name": owner.name,
            "parent": self._index(node.parent),
            "translation": tuple(transform.translation),
            "rotation": tuple(transform.rotation),
            "scale": tuple(transform.scale),
            "helper": helper,
            "is_hidden": not owner.visible,
            "mesh": node.mesh.typed_id if node.mesh else None,
            "materials": [material.typed_id for material in node.materials],
            "scene_from_mesh": _rows(node.geometry_to_world),
        }

    def _index(self, node: Any) -> int | None:
        return self._indices.get(node.typed_id) if node else None

    def _mesh(self, mesh: Any) -> records.Mesh:
        skins = [skin for skin in mesh.skin_deformers if len(skin.clusters)]
        methods, unsupported = self._ufbx.SkinningMethod, []
        for skin in skins:
            is_blended = skin.skinning_method == methods.BLENDED_DQ_LINEAR and any(skin.dq_weights)
            if is_blended or skin.skinning_method == methods.DUAL_QUATERNION:
                unsupported.append("dual quaternion skinning")
        unsupported += ["a second skin"] * (len(skins) > 1)
        unsupported += ["a geometry cache"] * (len(mesh.cache_deformers) > 0)
        uv_sets = {each.name: self._attribute(each.vertex_uv) for each in mesh.uv_sets}
        return {
            "vertices": self._bytes(mesh.vertices),
            "faces": self._bytes(mesh.faces),
            "face_materials": self._integers(mesh.face_material),
            "corners": self._integers(mesh.vertex_indices),
            "normals": self._attribute(mesh.vertex_normal),
            "colors": self._attribute(mesh.vertex_color),
            "uv_sets": {name: uvs for name, uvs in uv_sets.items() if uvs},
            "clusters": [self._cluster(each) for skin in skins[:1] for each in skin.clusters],
            "channels": [self._channel(channel) for channel in _channels(mesh)],
            "unsupported": unsupported,
        }

    def _attribute(self, attribute: Any) -> records.Attribute | None:
        if not attribute.exists:
            return None
        return {
            "values": self._bytes(attribute.values),
            "indices": self._integers(attribute.indices),
        }

    def _cluster(self, cluster: Any) -> records.Cluster:
        return {
            "joint": self._index(cluster.bone_node),
            "joint_from_mesh": _rows(cluster.geometry_to_bone),
            "bound": _rows(cluster.bind_to_world),
            "at_rest": _rows(
                cluster.bone_node.node_to_world if cluster.bone_node else cluster.bind_to_world
            ),
            "vertices": self._integers(cluster.vertices),
            "weights": self._bytes(cluster.weights),
        }

    def _channel(self, channel: Any) -> records.BlendChannel:
        shapes: list[records.BlendShape] = [
            {
                "full_weight": key.target_weight,
                "vertices": self._integers(key.shape.offset_vertices),
                "offsets": self._bytes(key.shape.position_offsets),
                "normal_offsets": self._bytes(key.shape.normal_offsets),
                "factors": self._bytes(key.shape.offset_weights),
            }
            for key in channel.keyframes
        ]
        return {"name": channel.name, "weight": channel.weight, "shapes": shapes}

    def _material(self, material: Any) -> records.Material:
        pbr, classic = material.pbr, material.fbx
        is_pbr = material.features.pbr.enabled

        def value(source: Any, default: float) -> float:
            return float(source.value_vec4.x) if source.has_value else default

        def color(source: Any, default: float) -> records.Vector:
            return tuple(source.value_vec4[:3]) if source.has_value else (default,) * 3

        transparency = (
            value(classic.transparency_factor, 0) * color(classic.transparency_color, 1)[0]
        )
        stated = material.props.find_prop("Opacity")
        sources = {
            "color": [pbr.base_color, classic.diffuse_color],
            "opacity": [pbr.opacity, classic.transparency_color, classic.transparency_factor],
            "metallic": [pbr.metalness],
            "roughness": [pbr.roughness] if is_pbr else [],
            "normal": [pbr.normal_map, classic.normal_map],
            "emissive": [pbr.emission_color, classic.emission_color],
        }
        textures = {}
        for slot, maps in sources.items():
            files = [file for each in maps if each.texture for file in each.texture.file_textures]
            if files:
                textures[slot] = self._texture(files[0])
        strength = value(pbr.emission_factor, 1)
        return {
            "name": material.name,
            "color": color(pbr.base_color, 0.8),
            "opacity": value(pbr.opacity, stated.value_vec4.x if stated else 1 - transparency),
            "metallic": value(pbr.metalness, 0),
            "roughness": value(pbr.roughness, 1),
            "emissive": tuple(strength * each for each in color(pbr.emission_color, 0)),
            "textures": textures,
        }

    def _texture(self, texture: Any) -> records.Texture:
        key = texture.file_index if texture.has_file else -1 - texture.typed_id
        if not self._embedded.get(key):
            self._embedded[key] = texture.content
            self._spend(len(self._embedded[key]))
        clamp = self._ufbx.WrapMode.CLAMP
        return {
            "paths": [texture.raw_relative_filename, texture.raw_absolute_filename],
            "embedded": self._embedded[key],
            "is_clamped": (texture.wrap_u == clamp, texture.wrap_v == clamp),
            "uv_set": texture.uv_set,
            "uv_transform": _rows(texture.texture_to_uv),
        }

    def _stack(self, stack: Any) -> records.Stack:
        """Baked into linear keys, with one at least on every frame where a curve bends."""
        rate = self._scene.settings.frames_per_second
        rate = rate if 1 <= rate <= _MOST_SAMPLE_RATE else _LEAST_SAMPLE_RATE
        rate *= math.ceil(_LEAST_SAMPLE_RATE / rate - 0.01)
        baked = self._ufbx.bake_anim(
            self._scene,
            stack.anim,
            resample_rate=rate,
            minimum_sample_rate=rate / 1.5,
            max_keyframe_segments=_MOST_SAMPLES_BETWEEN_KEYS,
        )
        keep_alive(baked)
        span = stack.time_begin, stack.time_end
        if span[1] <= span[0]:  # the stack gives no range, so its keys do
            span = baked.key_time_min, baked.key_time_max
        span = span if span[0] <= span[1] else (0.0, 0.0)

        tracks = []
        for node in baked.nodes:
            if (index := self._indices.get(node.typed_id)) is not None:
                for channel in ("translation", "rotation", "scale"):
                    keys = getattr(node, f"{channel}_keys")
                    is_constant = getattr(node, f"constant_{channel}")
                    tracks.append((index, channel, self._keys(keys, span, is_constant)))

        props = {(e.element_id, prop.name): prop for e in baked.elements for prop in e.props}
        weights = {}
        for mesh in self._scene.meshes if props else ():
            for number, channel in enumerate(_channels(mesh)):
                # Before FBX 7, the track is on the mesh or its node, under the channel's name.
                places = [(each.element_id, channel.name) for each in (mesh, *mesh.instances)]
                for place in [(channel.element_id, "DeformPercent"), *places]:
                    if prop := props.get(place):
                        keys = self._keys(prop.keys, span, prop.constant_value)
                        weights[mesh.typed_id, number] = keys
                        break
        shown = {
            element
            for (element, name), prop in props.items()
            if name == "Visibility" and any(key.value.x for key in prop.keys)
        }
        return {
            "name": stack.name,
            "duration": span[1] - span[0],
            "tracks": tracks,
            "weights": weights,
            "made_visible": [i for i, node in enumerate(self._nodes) if node.element_id in shown],
        }

    def _keys(self, keys: Any, span: tuple[float, float], is_constant: bool) -> bytes:
        """The keys within `span`, timed from its start. Where it cuts the curve, a key is added."""
        start, end = span
        if is_constant:
            return array("d", (0.0, *keys[0].value)).tobytes()
        self._spend(_BYTES_PER_KEY * len(keys))
        rows = [(time - start, *key.value) for key in keys if start <= (time := key.time) <= end]
        if len(rows) < len(keys):
            ufbx = self._ufbx
            at = ufbx.evaluate_baked_quat if len(keys[0].value) == 4 else ufbx.evaluate_baked_vec3
            if not rows or rows[0][0] > 0:
                rows.insert(0, (0.0, *at(keys, start)))
            if rows[-1][0] < end - start:
                rows.append((end - start, *at(keys, end)))
        return array("d", chain.from_iterable(rows)).tobytes()

    def _bytes(self, values: Any) -> bytes:
        if not len(values):
            return b""
        view = memoryview(keep_alive(values))
        self._spend(view.nbytes)
        return view.tobytes()

    def _integers(self, values: Any) -> bytes:
        """The binding's lists of indices export no buffer."""
        self._spend(4 * len(values))
        return array("I", list(values)).tobytes()

    def _spend(self, byte_count: int) -> None:
        self._bytes_left -= byte_count
        if self._bytes_left < 0:
            raise MemoryError


def _channels(mesh: Any) -> list[Any]:
    return [channel for deformer in mesh.blend_deformers for channel in deformer.channels]


def _rows(matrix: Any) -> records.Matrix:
    return tuple(map(tuple, matrix))


def _limit_memory(most_bytes: int) -> None:
    """The binding ignores ufbx's own memory limit, so the system has to enforce one, if it can."""
    if sys.platform != "win32":
        import resource

        try:
            resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))
        except (OSError, ValueError):  # there is a lower limit already, or this is macOS
            return


def main() -> None:
    folder, most_bytes, most_seconds = sys.argv[1:]
    # If the parent is killed, nothing else would end a hang.
    faulthandler.dump_traceback_later(float(most_seconds), exit=True)
    _limit_memory(_PROGRAM_BYTES + _COPIES * int(most_bytes))
    sys.path.append(folder)
    result: tuple[str, Any]
    try:
        import ufbx

        result = "", keep_alive(Extractor(ufbx, sys.stdin.buffer.read(), int(most_bytes))).scene()
    except Exception as cause:
        result = type(cause).__name__, str(cause)
        keep_alive(cause)  # its traceback holds the binding's objects
    sys.stdout.buffer.write(marshal.dumps(result))
    sys.stdout.buffer.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
