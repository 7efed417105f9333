"""The stages of reading a glTF file, in order."""

from meshcore.formats.gltf.accessors import Accessors
from meshcore.formats.gltf.animations import Animations
from meshcore.formats.gltf.buffers import Buffers
from meshcore.formats.gltf.container import open_container
from meshcore.formats.gltf.extensions import check_required_extensions
from meshcore.formats.gltf.materials import Materials
from meshcore.formats.gltf.meshes import Meshes
from meshcore.formats.gltf.nodes import hidden_nodes, read_nodes, scene_nodes
from meshcore.formats.gltf.parts import Parts
from meshcore.formats.gltf.primitives import Primitives
from meshcore.formats.source import Source
from meshcore.model.model import Model
from meshcore.model.origin import Origin


def read(data: bytes, source: Source, scene: int | str | None) -> Model:
    document, binary = open_container(data, source)
    check_required_extensions(document, source)
    buffers = Buffers(document, binary, source)
    accessors = Accessors(document, buffers, source.budget)
    materials = Materials(document, buffers, source)
    meshes = Meshes(document, Primitives(accessors, buffers, materials, source), source)

    nodes = read_nodes(document, source)
    placed = Parts(document, accessors, meshes, source)
    shown = scene_nodes(document, scene)
    hidden = hidden_nodes(document)
    parts = [part for node in shown for part in placed.of_node(node, is_hidden=node in hidden)]
    left_out = sum(node.mesh is not None for node in document.nodes)
    left_out -= sum(document.nodes[node].mesh is not None for node in shown)
    if scene is None and left_out and len(document.scenes) > 1:
        source.warn(
            f"Only the default one of its {len(document.scenes)} scenes is loaded, "
            f"which leaves out {left_out} of its meshes."
        )
    if not parts:
        source.warn("The scene has nothing to draw.")
    animations = Animations(document, nodes, accessors, source)
    clips = [animations.clip(index) for index in range(len(document.animations))]
    faults = meshes.report_faults({part.primitive for part in parts if part.skin})
    used = document.extensions_used if isinstance(document.extensions_used, list) else ()
    origin = Origin("gltf", str(source.path), document.extensions_required, tuple(map(str, used)))
    return Model(
        source.path.name,
        nodes,
        parts,
        clips,
        warnings=source.warnings,
        faults=faults,
        origin=origin,
    )
