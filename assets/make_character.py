"""Makes the bundled model files. Run `python -m app.assets.make_character`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import clips
from .coarsening import coarsened
from .fox import MORPH_TARGETS, Part, parts_by_material
from .glb import INDICES, VERTICES, GlbWriter, Json
from .posing import Clip
from .rig import JOINTS, NAMES, chain_weights, rest_offset, rest_position
from .shapes import Floats, smooth_normals

_ROUGHNESS = {"fur": 0.9, "clothes": 0.75, "face": 0.25, "matte": 1.0}
_MESH_NODE = len(NAMES)  # Joints come first, so a joint's index is also its node's.


def build_files() -> dict[str, bytes]:
    """Each file's contents, by name."""
    return {
        "character.glb": build_character(),
        "character_middle.glb": _build_level(tolerance=0.014),
        "character_far.glb": _build_level(tolerance=0.05),
        "character_walk.glb": _build_walk(),
    }


def build_character() -> bytes:
    return _build(parts_by_material(), (clips.idle(), clips.dash(), clips.puff()))


def _build_level(tolerance: float) -> bytes:
    """A level of detail: the same skeleton and morph targets, one material, and no clips."""
    parts = []
    for part in chain.from_iterable(parts_by_material().values()):
        offsets = [morph(part.surface.positions) for morph in part.morphs.values()]
        if surface := coarsened(part.surface, tolerance, offsets):
            parts.append(replace(part, surface=surface))
    return _build({"matte": parts}, ())


def _build_walk() -> bytes:
    """The skeleton and one clip, for `Model.with_clips`."""
    writer = GlbWriter()
    document = {
        "asset": {"version": "2.0", "generator": "cullproof"},
        "scene": 0,
        "scenes": [{"nodes": [NAMES.index("root")]}],
        "nodes": [*map(_joint_node, NAMES)],
        "animations": [_animation(writer, clips.walk())],
    }
    return writer.pack(document)


def _build(materials: dict[str, list[Part]], performances: Sequence[Clip]) -> bytes:
    writer = GlbWriter()
    mesh = {
        "name": "fox",
        "primitives": [
            _primitive(writer, parts) | {"material": index}
            for index, parts in enumerate(materials.values())
        ],
        "weights": [0] * len(MORPH_TARGETS),
        "extras": {"targetNames": MORPH_TARGETS},
    }
    document = {
        "asset": {"version": "2.0", "generator": "cullproof"},
        "scene": 0,
        "scenes": [{"nodes": [NAMES.index("root"), _MESH_NODE]}],
        "nodes": [*map(_joint_node, NAMES), {"name": "fox", "mesh": 0, "skin": 0}],
        "meshes": [mesh],
        "materials": [_material(name) for name in materials],
        "skins": [_skin(writer)],
    }
    if performances:
        document["animations"] = [_animation(writer, clip) for clip in performances]
    return writer.pack(document)


def _material(name: str) -> Json:
    surface = {"metallicFactor": 0, "roughnessFactor": _ROUGHNESS[name]}
    return {"name": name, "pbrMetallicRoughness": surface}


def _joint_node(joint: str) -> Json:
    node = {"name": joint, "translation": rest_offset(joint).round(6).tolist()}
    children = [index for index, name in enumerate(NAMES) if JOINTS[name][0] == joint]
    return node | ({"children": children} if children else {})


def _skin(writer: GlbWriter) -> Json:
    joint_from_model = np.tile(np.eye(4), (len(NAMES), 1, 1))
    joint_from_model[:, 3, :3] -= [rest_position(joint) for joint in NAMES]
    return {
        "joints": list(range(len(NAMES))),
        "skeleton": NAMES.index("root"),
        "inverseBindMatrices": writer.add(joint_from_model),
    }


def _primitive(writer: GlbWriter, parts: list[Part]) -> Json:
    surfaces = [part.surface for part in parts]
    starts = np.cumsum([0] + [len(surface.positions) for surface in surfaces])
    triangles = np.concatenate([s.triangles + starts[i] for i, s in enumerate(surfaces)])
    positions = np.concatenate([surface.positions for surface in surfaces])
    normals = smooth_normals(positions, triangles)
    colours = np.concatenate([surface.colours for surface in surfaces])
    opaque = np.rint(np.column_stack([colours, np.ones(len(colours))]) * 255).astype(np.uint8)
    joints, weights = _influences(
        np.concatenate([chain_weights(part.surface.positions, part.chain) for part in parts])
    )

    targets = []
    for target in MORPH_TARGETS:
        shift = np.concatenate(
            [part.morphs.get(target, np.zeros_like)(part.surface.positions) for part in parts]
        )
        turn = smooth_normals(positions + shift, triangles) - normals
        # Rounding keeps last-bit noise from deciding which rows are stored.
        deltas = {"POSITION": shift.round(6), "NORMAL": turn.round(6)}
        targets.append({name: writer.add_sparse(delta) for name, delta in deltas.items()})

    return {
        "attributes": {
            "POSITION": writer.add(positions, VERTICES),
            "NORMAL": writer.add(normals, VERTICES),
            "COLOR_0": writer.add(opaque, VERTICES, normalized=True),
            "JOINTS_0": writer.add(joints, VERTICES),
            "WEIGHTS_0": writer.add(weights, VERTICES, normalized=True),
        },
        "indices": writer.add(triangles.ravel().astype("<u2"), INDICES),
        "targets": targets,
    }


def _influences(weights: Floats) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Each vertex's four joints, and byte weights that sum to exactly 255."""
    # Rounding the running total keeps the sum exact. Rounding twice settles exact halves, which
    # occur at every joint, the same way on every machine.
    totals = np.rint((weights.cumsum(axis=1) * 255).round(6))
    shares = np.diff(totals, axis=1, prepend=0)
    joints = np.argsort(-shares, axis=1, kind="stable")[:, :4]
    shares = np.take_along_axis(shares, joints, axis=1)
    return np.where(shares > 0, joints, 0).astype(np.uint8), shares.astype(np.uint8)


def _animation(writer: GlbWriter, clip: Clip) -> Json:
    tracks = [(NAMES.index(joint), "translation", v) for joint, v in clip.translations.items()]
    tracks += [(NAMES.index(joint), "rotation", v) for joint, v in clip.rotations.items()]
    if clip.weights is not None:
        tracks.append((_MESH_NODE, "weights", clip.weights.ravel()))
    times = writer.add(clip.times)
    return {
        "name": clip.name,
        "samplers": [{"input": times, "output": writer.add(values)} for _, _, values in tracks],
        "channels": [
            {"sampler": index, "target": {"node": node, "path": path}}
            for index, (node, path, _) in enumerate(tracks)
        ],
    }


if __name__ == "__main__":
    for name, contents in build_files().items():
        destination = Path(__file__).with_name(name)
        print(f"{destination}: {destination.write_bytes(contents):,} bytes")
