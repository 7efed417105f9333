"""The node hierarchy (section 3.5), and which of its nodes a scene shows."""

from dataclasses import replace
from numbers import Integral

import numpy as np

from meshcore.animation.rig import Node
from meshcore.arrays import Floats, frozen
from meshcore.errors import ModelError
from meshcore.formats import limits
from meshcore.formats.gltf import document as gltf
from meshcore.formats.gltf.meshes import target_count, target_names
from meshcore.formats.messages import item, located, quoted
from meshcore.formats.source import Source
from meshcore.geometry.transforms import IDENTITY, decompose
from meshcore.model.origin import numbered_name

# Exporters invert matrices in float32 and print few digits, which leaves noise in the last row.
_AFFINE_TOLERANCE = 1e-3
_BYTES_PER_WEIGHT = 64


def read_nodes(document: gltf.Document, source: Source) -> list[Node]:
    limits.NODES.check(len(document.nodes))
    parents = _parents(document)
    names = [target_names(mesh) for mesh in document.meshes]
    counts = [target_count(mesh) for mesh in document.meshes]
    counts_in_clips = {} if document.meshes else _target_counts_in_clips(document)
    nodes = []
    for index, entry in enumerate(document.nodes):
        with located(f"nodes[{index}]"):
            name = entry.name or numbered_name(index)
            node = Node(name, parents[index], entry.translation, entry.rotation, entry.scale)
            if entry.matrix is not None:
                node = _with_matrix(node, affine(np.reshape(entry.matrix, (1, 4, 4)))[0])
            if entry.mesh is not None:
                mesh, count = item(document.meshes, entry.mesh, "meshes"), counts[entry.mesh]
                source.budget.allocate(_BYTES_PER_WEIGHT * count)
                weights = (entry.weights or mesh.weights)[:count]
                weights += (0.0,) * (count - len(weights))
                node = replace(node, weights=weights, target_names=names[entry.mesh])
            elif count := counts_in_clips.get(index, 0):
                source.budget.allocate(_BYTES_PER_WEIGHT * count)
                node = replace(node, weights=(0.0,) * count)
        nodes.append(node)
    return nodes


def _target_counts_in_clips(document: gltf.Document) -> dict[int, int]:
    """How many morph weights the clips drive on each node, for a file that holds only clips."""
    counts = {}
    for animation in document.animations:
        for channel in animation.channels:
            if channel.target.path == "weights" and channel.target.node is not None:
                sampler = item(animation.samplers, channel.sampler, "samplers")
                keys = item(document.accessors, sampler.input, "accessors").count
                keys *= 3 if sampler.interpolation == "CUBICSPLINE" else 1
                values = item(document.accessors, sampler.output, "accessors").count
                counts[channel.target.node] = values // max(keys, 1)
    return counts


def scene_nodes(document: gltf.Document, scene: int | str | None) -> list[int]:
    """The nodes of a scene, in the file's order. A file without scenes shows them all."""
    if not document.scenes and scene is None:
        return list(range(len(document.nodes)))
    index = document.scene if scene is None else _scene_index(document, scene)
    roots = item(document.scenes, index, "scenes").nodes
    with located(f"scenes[{index}]"):
        for root in roots:
            item(document.nodes, root, "nodes")
    return sorted(_descendants(document, list(roots)))


def hidden_nodes(document: gltf.Document) -> set[int]:
    """Those that KHR_node_visibility hides and no clip can show, and all beneath them."""
    pointers = {
        pointer.pointer
        for animation in document.animations
        for channel in animation.channels
        if (pointer := channel.target.extensions.pointer)
    }
    hidden = [
        index
        for index, entry in enumerate(document.nodes)
        if entry.extensions.visibility.visible is False
        and f"/nodes/{index}/extensions/KHR_node_visibility/visible" not in pointers
    ]
    return _descendants(document, hidden)


def affine(matrices: Floats) -> Floats:
    """(N, 4, 4) matrices that we own, with the noise cleaned from their last columns."""
    errors = np.abs(matrices[:, :, 3] - IDENTITY[3]).max(axis=1)
    if len(wrong := np.flatnonzero(errors > _AFFINE_TOLERANCE)):
        which = "its matrix" if len(matrices) == 1 else f"matrix {wrong[0]}"
        raise ModelError(
            f"{which} is not affine: elements 3, 7, 11 and 15 should be 0, 0, 0 and 1, but are "
            f"{matrices[wrong[0], :, 3].tolist()}"
        )
    matrices[:, :, 3] = IDENTITY[3]
    return matrices


def _with_matrix(node: Node, matrix: Floats) -> Node:
    shear = None
    if (channels := decompose(matrix)) is None:
        # The nearest scale and rotation stay out of the shear, so that a clip can replace them.
        linear, nearest = matrix[:3, :3], matrix.copy()
        scale = np.linalg.norm(linear, axis=1)
        scale[scale < 1 / limits.LARGEST_VALUE] = 1.0
        left, _, right = np.linalg.svd(linear / scale[:, None])
        turn = left @ right
        nearest[:3, :3] = scale[:, None] * turn
        shear, channels = frozen(linear @ turn.T / scale), decompose(nearest)
        assert channels is not None
    translation, rotation, scales = (tuple(channel.tolist()) for channel in channels)
    return replace(node, translation=translation, rotation=rotation, scale=scales, shear=shear)


def _parents(document: gltf.Document) -> list[int | None]:
    parents: list[int | None] = [None] * len(document.nodes)
    for index, entry in enumerate(document.nodes):
        for child in entry.children:
            with located(f"nodes[{index}].children"):
                if (other := item(parents, child, "nodes")) not in (None, index):
                    raise ModelError(
                        f"nodes[{child}] is already a child of nodes[{other}]; nodes must form "
                        "trees, with no second parent and no cycle"
                    )
            parents[child] = index
    roots = [index for index, parent in enumerate(parents) if parent is None]
    if rootless := set(range(len(parents))) - _descendants(document, roots):
        node = min(rootless)
        for _ in rootless:  # enough steps upward to end inside the cycle
            node = parents[node] or 0
        raise ModelError(f"nodes[{node}]: it is its own ancestor, so the nodes form a cycle")
    return parents


def _descendants(document: gltf.Document, pending: list[int]) -> set[int]:
    found = set()
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += document.nodes[node].children
    return found


def _scene_index(document: gltf.Document, scene: int | str) -> int:
    names = [each.name for each in document.scenes]
    if isinstance(scene, str) and scene in names:
        return names.index(scene)
    if isinstance(scene, Integral) and int(scene) in range(len(names)):
        return int(scene)
    listed = ", ".join(f"{i} ({quoted(name)})" if name else str(i) for i, name in enumerate(names))
    known = f"its scenes are {listed}" if names else "the file has no scenes"
    raise ModelError(f"there is no scene {scene!r}; {known}")
