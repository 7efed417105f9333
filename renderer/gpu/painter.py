"""Issuing draws: uploading what changed, choosing a program, and setting its state."""

from dataclasses import dataclass
from typing import Any

import moderngl
import numpy as np

from meshcore.arrays import Floats, Floats32
from meshcore.geometry.transforms import IDENTITY
from renderer.camera import Camera
from renderer.draws import Draw
from renderer.gpu.geometry import INSTANCE_WIDTH, Geometry, refill
from renderer.gpu.ownership import OwnedResources, discard
from renderer.gpu.programs import Program, Programs
from renderer.gpu.textures import ArrayTexture, upload_image, uv_scale

_MODES = {"triangles": moderngl.TRIANGLES, "lines": moderngl.LINES, "points": moderngl.POINTS}
TEXTURE_UNITS = {"u_texture": 0, "u_poses": 1, "u_influences": 2, "u_morphs": 3}
_GL_CLIP_DISTANCE0 = 0x3000


@dataclass(slots=True)
class Tally:
    draw_calls: int = 0
    triangles: int = 0
    bytes_uploaded: int = 0
    bytes_streamed: int = 0


def camera_uniforms(camera: Camera, viewport: tuple[int, int]) -> dict[str, Any]:
    """The camera as shaders see it: at the origin, with the world moved to suit."""
    view = camera.view.copy()
    view[3] = IDENTITY[3]
    far = camera.frustum.planes[5]
    return {
        "u_clip_from_relative": (view @ camera.projection).astype(np.float32).tobytes(),
        "u_far_plane": (*far[:3].tolist(), float(far[3] + far[:3] @ camera.eye)),
        "u_viewport": viewport,
    }


class Painter:
    """Owns every GPU object that drawing a scene needs, apart from the framebuffers."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self.resources = OwnedResources()
        self.programs = Programs(ctx, self.resources)
        self.instances = ctx.buffer(reserve=4, dynamic=True)
        self._poses = ArrayTexture(ctx)

    def paint(
        self,
        draws: list[Draw],
        camera: Camera,
        viewport: tuple[int, int],
        tally: Tally,
        *,
        ids: bool = False,
    ) -> None:
        """Draw into the bound framebuffer: colours, or with `ids` each pixel's slot and part."""
        if not draws:
            return
        ctx, uniforms = self.ctx, camera_uniforms(camera, viewport)
        framebuffer: Any = ctx.fbo
        ctx.enable_direct(_GL_CLIP_DISTANCE0)
        try:
            for draw in draws:
                material, mesh = draw.material, draw.mesh
                blends = material.alpha_mode == "BLEND" and not ids
                culls_back = not material.double_sided and mesh.topology == "triangles"
                ctx.enable_only(
                    moderngl.DEPTH_TEST | blends * moderngl.BLEND | culls_back * moderngl.CULL_FACE
                )
                ctx.wireframe = draw.is_wireframe
                if culls_back:
                    ctx.cull_face = "front" if draw.is_mirrored != camera._is_mirrored else "back"
                if framebuffer.depth_mask == blends:
                    framebuffer.depth_mask = not blends

                features = _surface_features(draw) | ({"IDS"} if ids else set())
                program, geometry = self.prepare(draw, features, camera.eye, tally)
                program.set(uniforms)
                self._set_surface(program, draw, "TEXTURED" in features, tally)
                geometry.vertex_array(program).render(
                    _MODES[mesh.topology], len(mesh.streams["indices"]), instances=len(draw.slots)
                )
                tally.draw_calls += 1
                tally.triangles += mesh.triangle_count * len(draw.slots)
        finally:
            ctx.disable_direct(_GL_CLIP_DISTANCE0)
            framebuffer.depth_mask, ctx.wireframe = True, False

    def prepare(
        self,
        draw: Draw,
        features: set[str],
        eye: Floats,
        tally: Tally,
        geometry: Geometry | None = None,
    ) -> tuple[Program, Geometry]:
        """Get the vertex stage ready. Without `geometry`, the draw's own is brought up to date."""
        displacement, part = draw.recipe.look.displacement, draw.part
        program = self.programs.get(
            "mesh", frozenset(features | _vertex_features(draw)), displacement
        )
        program.set(TEXTURE_UNITS)
        if displacement:
            program.set_displacement(displacement)
        if geometry is None:
            geometry = self.resources.get(
                draw.recipe.asset,
                part and part.primitive,
                lambda: Geometry(self.ctx, self.instances),
            )
            tally.bytes_uploaded += geometry.sync(draw.mesh.streams)

        records = instance_records(draw.transforms, eye)
        records[:, 12:15], records[:, 15] = 1 if draw.is_wireframe else draw.tints, draw.slots
        if part and draw.pose_texels is not None and draw.poses_and_copies is not None:
            texel_count, bindings = draw.pose_texels.shape[1], len(part.binding_nodes)
            records[:, 16:] = draw.poses_and_copies * (texel_count, 1)
            tally.bytes_uploaded += geometry.sync_deformation(part.primitive)
            tally.bytes_streamed += self._poses.write(draw.pose_texels)
            self._poses.use(TEXTURE_UNITS["u_poses"])
            geometry.influences.use(TEXTURE_UNITS["u_influences"])
            geometry.morphs.use(TEXTURE_UNITS["u_morphs"])
            program.set(
                {
                    "u_binding_count": bindings,
                    "u_influence_pairs": geometry.influence_pairs,
                    "u_active_targets": texel_count - 1 - 3 * bindings,
                    "u_vertex_count": draw.mesh.vertex_count,
                }
            )
        tally.bytes_streamed += refill(self.instances, records)
        return program, geometry

    def release(self) -> None:
        for resource in (self.resources, self.instances, self._poses):
            discard(resource)

    def _set_surface(self, program: Program, draw: Draw, is_textured: bool, tally: Tally) -> None:
        material = draw.material
        program.set(
            {
                "u_color": material.color,
                "u_alpha_cutoff": material.alpha_cutoff,
                "u_part": draw.part_index,
                "u_pixel_radius": draw.recipe.look.pixel_radius(draw.mesh.topology),
            }
        )
        if is_textured and (source := material.texture):

            def upload() -> moderngl.Texture:
                texture = upload_image(self.ctx, source)
                tally.bytes_uploaded += texture.width * texture.height * 4
                return texture

            # A model's images go with the model. An image set by hand goes when it is dropped.
            owner, key = (
                (source, None) if draw.recipe.look.material else (draw.recipe.asset, source)
            )
            self.resources.get(owner, key, upload).use(TEXTURE_UNITS["u_texture"])
            program.set({"u_uv_scale": uv_scale(source)})


def instance_records(transforms: Floats, eye: Floats) -> Floats32:
    """(N, INSTANCE_WIDTH), with the matrices filled in. The eye is subtracted in float64."""
    records = np.zeros((len(transforms), INSTANCE_WIDTH), np.float32)
    columns = records[:, :12].reshape(-1, 3, 4)
    columns[..., :3] = transforms[:, :3, :3].swapaxes(1, 2)
    columns[..., 3] = transforms[:, 3, :3] - eye
    return records


def _vertex_features(draw: Draw) -> set[str]:
    features = {"NORMALS"} if "normals" in draw.mesh.streams else set()
    if draw.recipe.look.displacement:
        features.add("DISPLACED")
    if part := draw.part:
        features.add("POSED")
        if part.influences:
            features.add("SKINNED")
        if part.primitive.morph_positions is not None:
            features.add("MORPHED")
            if part.primitive.morph_normals is not None:
                features.add("MORPH_NORMALS")
    return features


def _surface_features(draw: Draw) -> set[str]:
    material, streams = draw.material, draw.mesh.streams
    features = {material.alpha_mode, draw.mesh.topology.upper()}
    if material.unlit or draw.mesh.topology != "triangles":
        features.add("UNLIT")
    if "colors" in streams and not draw.is_wireframe:
        features.add("COLORS_RGBA" if streams["colors"].shape[1] == 4 else "COLORS_RGB")
    if material.texture and "uvs" in streams:
        features.add("TEXTURED")
    return features
