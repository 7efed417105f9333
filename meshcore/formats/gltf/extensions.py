"""Whether each of a file's `extensionsRequired` is supported, a warning or an error."""

import re

from meshcore.errors import ModelError
from meshcore.formats.gltf.document import Document
from meshcore.formats.messages import quoted
from meshcore.formats.source import Source

_SUPPORTED = frozenset(
    {
        "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",
        "EXT_texture_webp",
        "KHR_animation_pointer",
        "KHR_draco_mesh_compression",
        "KHR_materials_emissive_strength",
        "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_unlit",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "KHR_node_visibility",
        "KHR_texture_transform",
        "VRM",
        "VRMC_vrm",
    }
)
# Names are VENDOR_scope_feature, so the scope tells us about extensions not yet written.
_MOVES_NO_VERTEX = re.compile(
    r"[^_]+_(materials?|textures?|images?|lights?|lightmap|environment|techniques?|blend|packing"
    r"|audio|xmp|cameras?|interactivity|behaviou?rs?|physics|collision|collider|implicit_shapes"
    r"|\w*(metadata|features)|primitive_outline|single_root|hubs_components|spawn_point|seat|link"
    r"|node_(visibility|selectability|hoverability))(?!.*displace)(_|$)",
    re.IGNORECASE,
)


def check_required_extensions(document: Document, source: Source) -> None:
    for name in document.extensions_required:
        if name in _SUPPORTED:
            continue
        if not _MOVES_NO_VERTEX.match(name):
            raise ModelError(
                f"extensionsRequired: {quoted(name)} is not supported, and could affect the "
                "geometry. Export the model without it"
            )
        source.warn(f"The extension {quoted(name)} is not supported, so the model may look wrong.")
