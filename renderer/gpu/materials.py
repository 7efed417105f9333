"""From a draw state to the defines of its program, and the textures that it reads."""

from functools import lru_cache

import moderngl

from renderer.gpu.ownership import OwnedResources
from renderer.gpu.programs import Program
from renderer.gpu.textures import upload_image, uv_scale
from renderer.gpu.units import TEXTURE_UNITS
from renderer.queue.meshes import Layout
from renderer.queue.states import DrawState


def surface_defines(
    state: DrawState, layout: Layout, output: frozenset[str], is_joined: bool
) -> frozenset[str]:
    slots = tuple(slot for slot, _ in state.images)
    switches = state.alpha_mode, state.is_unlit, state.displacement is not None, is_joined
    return _defines(layout, output | state.posing, slots, *switches)


@lru_cache(maxsize=1024)
def _defines(
    layout: Layout,
    given: frozenset[str],
    slots: tuple[str, ...],
    alpha_mode: str,
    is_unlit: bool,
    is_displaced: bool,
    is_joined: bool,
) -> frozenset[str]:
    widths, is_wireframe = dict(layout.attributes), "WIREFRAME" in given
    has_no_color = not given.isdisjoint({"DEPTH_ONLY", "IDS"})
    needs_color = not (is_wireframe or (has_no_color and alpha_mode == "OPAQUE"))
    wanted = {
        "OPAQUE" if is_wireframe else alpha_mode: True,
        layout.topology.upper(): True,
        "JOINED": is_joined,
        "DISPLACED": is_displaced,
        "UNLIT": is_unlit or is_wireframe or has_no_color or layout.topology != "triangles",
        "NORMALS": "normals" in widths,
        "COLORS_RGB": needs_color and widths.get("colors") == 3,
        "COLORS_RGBA": needs_color and widths.get("colors") == 4,
        "TEXTURED": needs_color and "texture" in slots and "uvs" in widths,
    }
    return given | {name for name, is_wanted in wanted.items() if is_wanted}


def bind_material(
    ctx: moderngl.Context, resources: OwnedResources, program: Program, state: DrawState
) -> int:
    """Returns the number of bytes uploaded."""
    uploaded = []
    if "u_texture" in program.uniforms:
        image = dict(state.images)["texture"]

        def upload() -> moderngl.Texture:
            uploaded.append(upload_image(ctx, image.texture))
            return uploaded[0]

        resources.get(image.owner, "image", upload).use(TEXTURE_UNITS["u_texture"])
        program.set({"u_uv_scale": uv_scale(image.texture)})
    return sum(4 * texture.width * texture.height for texture in uploaded)
