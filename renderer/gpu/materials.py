"""From a draw state to the defines of its program, and the textures that it reads."""

from functools import lru_cache

import numpy as np

from meshcore import Texture
from meshcore.parts.material import SRGB_SLOTS
from renderer.gpu.images import Images
from renderer.gpu.programs import Program
from renderer.gpu.units import TEXTURE_UNITS
from renderer.queue.meshes import Layout
from renderer.queue.states import DrawState

_UV_DEFINES = {
    "texture": "BASE_COLOR_UV",
    "metallic_roughness_texture": "METALLIC_ROUGHNESS_UV",
    "normal_texture": "NORMAL_UV",
    "occlusion_texture": "OCCLUSION_UV",
    "emissive_texture": "EMISSIVE_UV",
}
# For an image that cannot be decoded, where white would glow, turn to metal or tilt normals.
_FALLBACKS = {
    slot: Texture.from_array(np.array([[color]], np.uint8), mipmaps=False)
    for slot, color in (
        ("emissive_texture", (0, 0, 0)),
        ("metallic_roughness_texture", (255, 255, 0)),
        ("normal_texture", (128, 128, 255)),
    )
}
# For each UV set, its stream in a mesh and its name in the shaders.
_UV_SETS = ("uvs", "uv"), ("uvs1", "uv1")


def surface_defines(
    state: DrawState, layout: Layout, output: frozenset[str], is_joined: bool
) -> frozenset[str]:
    """With "SHADING" among them, the program needs the state's shading."""
    return _defines(
        layout,
        output | state.posing,
        tuple((each.slot, each.uv_set) for each in state.textures),
        state.alpha_mode,
        state.is_unlit,
        state.is_plain,
        state.displacement is not None,
        state.shading is not None,
        state.has_holes,
        is_joined,
    )


@lru_cache(maxsize=1024)
def _defines(
    layout: Layout,
    given: frozenset[str],
    uv_sets: tuple[tuple[str, int], ...],
    alpha_mode: str,
    is_unlit: bool,
    is_plain: bool,
    is_displaced: bool,
    has_shading: bool,
    has_holes: bool,
    is_joined: bool,
) -> frozenset[str]:
    widths, is_wireframe = dict(layout.attributes), "WIREFRAME" in given
    has_no_color = not given.isdisjoint({"DEPTH_ONLY", "IDS"})
    # Without colour, a surface matters only for its holes.
    needs_surface = not (is_wireframe or "FEEDBACK" in given or (has_no_color and not has_holes))
    may_glow = needs_surface and not (is_unlit or has_no_color)
    is_lit = may_glow and layout.topology == "triangles"
    has_shading &= needs_surface
    needs_whole_material = has_shading or (may_glow and not is_plain)
    wanted = {
        "OPAQUE" if is_wireframe else alpha_mode: True,
        layout.topology.upper(): True,
        "JOINED": is_joined,
        "DISPLACED": is_displaced,
        "SHADING": has_shading,
        "WHOLE_MATERIAL": needs_whole_material,
        "UNLIT": not is_lit,
        "GLOWS_UNLIT": may_glow and needs_whole_material and not is_lit,
        "NORMALS": "normals" in widths,
        "COLORS_RGB": needs_surface and widths.get("colors") == 3,
        "COLORS_RGBA": needs_surface and widths.get("colors") == 4,
    }
    for slot, uv_set in uv_sets:
        stream, name = _UV_SETS[uv_set]
        is_read = needs_surface if slot == "texture" else needs_whole_material
        wanted[f"{_UV_DEFINES[slot]} {name}"] = is_read and stream in widths
    return given | {name for name, is_wanted in wanted.items() if is_wanted}


def bind_material(images: Images, program: Program, state: DrawState) -> int:
    """Returns the number of bytes uploaded."""
    size = 0
    for slot, image, _, transform in state.textures:
        if (name := f"u_{slot}") in program.uniforms:
            unit, is_srgb = TEXTURE_UNITS[name], slot in SRGB_SLOTS
            size += images.use(image.texture, image.owner, unit, is_srgb, _FALLBACKS.get(slot))
            program.set({f"{name}_transform": transform})
    return size
