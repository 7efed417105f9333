"""Drawing a queue: uploading what changed, choosing programs, and making the calls."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import moderngl
import numpy as np

from meshcore.geometry.frustum import clip_planes
from renderer.camera import Camera, clip_from_eye, is_mirrored, is_orthographic
from renderer.gpu.arena import Tenant
from renderer.gpu.geometry import Geometry
from renderer.gpu.hooks import bind_hooks
from renderer.gpu.images import Images
from renderer.gpu.materials import bind_material, surface_defines
from renderer.gpu.ownership import OwnedResources, discard
from renderer.gpu.programs import Program, Programs
from renderer.gpu.raw import RawCalls
from renderer.gpu.store import MeshStore
from renderer.gpu.textures import ArrayTexture
from renderer.gpu.units import TEXTURE_UNITS
from renderer.queue.meshes import JOINED, MeshList
from renderer.queue.queue import Batch, Queue

_MODES = {"triangles": moderngl.TRIANGLES, "lines": moderngl.LINES, "points": moderngl.POINTS}
_GL_CLIP_DISTANCE0 = 0x3000
# llvmpipe shades vertices on our thread, and its other threads fill no pixel until it is flushed.
_TRIANGLES_PER_FLUSH = 1000


@dataclass(slots=True)
class Counters:
    """The work that a frame has sent to the GPU so far. See `FrameStats`."""

    draw_calls: int = 0
    triangles: int = 0
    bytes_uploaded: int = 0
    bytes_streamed: int = 0


class Output(NamedTuple):
    """What a pass wants from the shaders."""

    #: For `mesh.vert` and `mesh.frag`, beside those that each batch needs.
    defines: frozenset[str]
    uniforms: Mapping[str, Any]
    #: Whether the camera reverses winding. None draws both sides of every surface.
    is_mirrored: bool | None
    blends: bool = False


def camera_output(
    camera: Camera,
    viewport: tuple[int, int],
    *defines: str,
    blends: bool = False,
    is_two_sided: bool = False,
) -> Output:
    """The camera as shaders see it: at the origin, with the world moved to suit."""
    clip = clip_from_eye(camera)
    uniforms = {
        "u_clip_from_relative": clip.astype(np.float32).tobytes(),
        # The far plane itself, which the frustum that culls has moved outward.
        "u_far_plane": clip_planes(clip, first_axis=2)[1],
        "u_viewport": viewport,
    }
    if is_orthographic(camera):
        defines += ("ORTHOGRAPHIC",)
        uniforms["u_to_camera"] = tuple(camera.axes[2].tolist())
    if is_mirrored(camera):
        defines += ("MIRRORED_VIEW",)
    return Output(
        frozenset(defines), uniforms, None if is_two_sided else is_mirrored(camera), blends
    )


class Painter:
    """Owns every GPU object that drawing a scene needs, apart from the framebuffers."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self.resources = OwnedResources()
        self.programs = Programs(ctx, self.resources)
        self.raw = RawCalls(ctx)
        self._images = Images(ctx, self.resources, self.raw)
        self._instances = ArrayTexture(ctx)
        self._poses = ArrayTexture(ctx)
        self._instance_of_mesh = ArrayTexture(ctx, components=1)

    def store(self, meshes: MeshList) -> MeshStore:
        return self.resources.get(meshes, "store", lambda: MeshStore(self.ctx))

    def paint(self, queue: Queue | None, output: Output, counters: Counters) -> None:
        """Draw into the bound framebuffer, testing depth, and writing it unless `output` blends."""
        if queue is None:
            return
        ctx, store = self.ctx, self.store(queue.meshes)
        counters.bytes_uploaded += store.upload(queue.meshes, queue.mesh_ids)
        counters.bytes_streamed += self.stream(queue)
        framebuffer: Any = ctx.fbo
        triangles = queue.triangles_so_far()
        total, flushed = triangles.item(-1), 0
        flags = moderngl.DEPTH_TEST | moderngl.BLEND * output.blends
        try:
            framebuffer.depth_mask = not output.blends
            ctx.enable_direct(_GL_CLIP_DISTANCE0)
            for batch in queue.batches:
                is_one_sided = _culls_back_faces(batch, output)
                ctx.enable_only(flags | moderngl.CULL_FACE * is_one_sided)
                if is_one_sided:
                    ctx.cull_face = "front" if batch.is_mirrored != output.is_mirrored else "back"
                self._draw(batch, queue, store, output, counters)
                drawn = triangles.item(batch.draws[-1][2] - 1)
                if self.raw.is_llvmpipe and flushed + _TRIANGLES_PER_FLUSH <= drawn < total:
                    self.raw.flush()
                    flushed = drawn
        finally:
            ctx.disable_direct(_GL_CLIP_DISTANCE0)
            framebuffer.depth_mask = True
        counters.triangles += total

    def stream(self, queue: Queue) -> int:
        """Upload and bind a queue's instances and poses. Returns the number of bytes."""
        size = self._instances.write(queue.texels)
        self._instances.use(TEXTURE_UNITS["u_instances"])
        if queue.pose_texels is not None:
            size += self._poses.write(queue.pose_texels)
            self._poses.use(TEXTURE_UNITS["u_poses"])
        if queue.has_joined:
            instances = np.zeros(int(queue.mesh_ids.max()) + 1, np.float32)
            instances[queue.mesh_ids] = np.arange(len(queue.mesh_ids))
            size += self._instance_of_mesh.write(instances)
            self._instance_of_mesh.use(TEXTURE_UNITS["u_instance_of_mesh"])
        return size

    def program(
        self, batch: Batch, queue: Queue, output: Output, is_joined: bool, counters: Counters
    ) -> Program:
        """The batch's program, with its uniforms set and its textures bound."""
        state = batch.state
        defines = surface_defines(state, batch.layout, output.defines, is_joined)
        if is_joined and _culls_back_faces(batch, output) and not batch.is_unclipped:
            defines |= {"CLIPPED_JOINED_FACES"}
        if batch.is_back_then_front:
            defines |= {"BACK_THEN_FRONT"}
        displacement, shading = state.displacement, state.shading if "SHADING" in defines else None
        program = self.programs.get("mesh", defines, displacement, shading)
        program.set(output.uniforms)
        program.set(
            {"u_instance_width": queue.texels.shape[1], "u_pixel_radius": state.pixel_radius}
        )
        counters.bytes_uploaded += bind_material(self._images, program, state)
        if shading:
            program.set({"u_eye": tuple(queue.eye.tolist())})
        if displacement or shading:
            size = bind_hooks(self._images, program, batch.layout, displacement, shading)
            counters.bytes_uploaded += size
        return program

    def release(self) -> None:
        for resource in (self.resources, self._instances, self._poses, self._instance_of_mesh):
            discard(resource)

    def _draw(
        self, batch: Batch, queue: Queue, store: MeshStore, output: Output, counters: Counters
    ) -> None:
        mode, copies = _MODES[batch.layout.topology], store.copies
        joined = instanced = ranged = None
        repeats = 2 if batch.is_back_then_front else 1
        for mesh_id, first, stop in batch.draws:
            if mesh_id == JOINED:
                joined = joined or self.program(batch, queue, output, True, counters)
                indices = _sent_indices(store, queue, slice(first, stop))
                array = store.arenas[batch.layout].joined_array(joined, indices)
                array.render(mode, len(indices) // 4)
                counters.bytes_streamed += len(indices)
                continue
            if instanced is None:
                instanced = self.program(batch, queue, output, False, counters)
                first_instance = instanced.uniforms["u_first_instance"]
            first_instance.value = first
            instances = (stop - first) * repeats
            is_shell = queue.draws_shells and queue.meshes.detail_count[mesh_id]
            # A mesh that is usually joined keeps no indices on the GPU.
            if is_shell or (repeats > 1 and queue.meshes.drawn_as[mesh_id] == JOINED):
                indices = _sent_indices(store, queue, slice(first, first + 1))
                array = store.arenas[batch.layout].joined_array(instanced, indices)
                array.render(mode, len(indices) // 4, 0, instances)
                counters.bytes_streamed += len(indices)
            elif isinstance(copy := copies[mesh_id], Tenant):
                ranged = ranged or copy.arena.ranged_array(instanced)
                ranged.render(mode, copy.index_count, copy.first_index, instances)
            else:
                if batch.state.posing:
                    bind_deformation(instanced, copy)
                count = queue.meshes.index_count.values.item(mesh_id)
                copy.vertex_array(instanced).render(mode, count, 0, instances)
        counters.draw_calls += len(batch.draws)


def _sent_indices(store: MeshStore, queue: Queue, instances: slice) -> bytes:
    """Those that are sent for just one call, to draw these instances' meshes."""
    mesh_ids = queue.mesh_ids[instances]
    if queue.draws_shells:
        return store.shell_indices(queue.meshes, mesh_ids)
    return store.joined_indices(mesh_ids)


def _culls_back_faces(batch: Batch, output: Output) -> bool:
    is_two_sided = batch.state.is_double_sided or output.is_mirrored is None
    return batch.layout.topology == "triangles" and not is_two_sided


def bind_deformation(program: Program, geometry: Geometry) -> None:
    geometry.influences.use(TEXTURE_UNITS["u_influences"])
    geometry.morphs.use(TEXTURE_UNITS["u_morphs"])
    program.set(
        {"u_influence_pairs": geometry.influence_pairs, "u_vertex_count": geometry.vertex_count}
    )
