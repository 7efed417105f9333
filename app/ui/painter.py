"""Draws ImGui's triangles, and finished 3D views, with moderngl. Pixels count from the top left."""

import ctypes
import struct
from importlib import resources

import moderngl
from slimgui import imgui

Size = tuple[int, int]

_VERTEX = struct.Struct("4fI")  # ImGui's own layout: position, uv, packed colour


class Painter:
    def __init__(self, ctx: moderngl.Context) -> None:
        shaders = resources.files("renderer.shaders")
        self._ctx = ctx
        self._program = ctx.program(
            vertex_shader=(shaders / "ui.vert").read_text("utf-8"),
            fragment_shader=(shaders / "ui.frag").read_text("utf-8"),
        )
        self._vertices = ctx.buffer(reserve=_VERTEX.size, dynamic=True)
        self._indices = ctx.buffer(reserve=imgui.INDEX_SIZE, dynamic=True)
        self._triangles = ctx.vertex_array(
            self._program,
            [(self._vertices, "2f 2f 4f1", "in_position", "in_uv", "in_color")],
            self._indices,
            imgui.INDEX_SIZE,
        )
        # Textures repeat by default, which would bleed a stretched view's top into its bottom.
        self._clamp = ctx.sampler(repeat_x=False, repeat_y=False)
        self._atlases: dict[int, moderngl.Texture] = {}

    def draw_texture(
        self,
        target: moderngl.Framebuffer,
        size: Size,
        texture: moderngl.Texture,
        rect: tuple[int, int, int, int],
    ) -> None:
        """Cover `rect` (x, y, width, height) with `texture`, whose first row is its bottom one."""
        x, y, width, height = rect
        corners = [
            _VERTEX.pack(x + u * width, y + (1 - v) * height, u, v, imgui.COL32_WHITE)
            for u, v in ((0, 0), (1, 0), (0, 1), (1, 1))
        ]
        index_format = "6H" if imgui.INDEX_SIZE == 2 else "6I"
        self._begin(target, size, self._ctx.NOTHING)
        self._upload(b"".join(corners), struct.pack(index_format, 0, 1, 2, 2, 1, 3))
        texture.use()
        self._clamp.use()
        self._triangles.render(vertices=6)
        self._clamp.clear()

    def draw_interface(
        self, target: moderngl.Framebuffer, size: Size, data: imgui.DrawData
    ) -> None:
        for request in data.textures or ():
            self._update_atlas(request)
        self._begin(target, size, self._ctx.BLEND)
        # moderngl's stubs call this pair of factors an int.
        self._ctx.blend_func = self._ctx.DEFAULT_BLENDING  # type: ignore[assignment]
        for batch in data.commands_lists:
            self._upload(
                ctypes.string_at(batch.vtx_buffer_data, batch.vtx_buffer_size * _VERTEX.size),
                ctypes.string_at(batch.idx_buffer_data, batch.idx_buffer_size * imgui.INDEX_SIZE),
            )
            for command in batch.commands:
                left, top, right, bottom = map(int, command.clip_rect)
                if right > left and bottom > top:
                    target.scissor = (left, size[1] - bottom, right - left, bottom - top)
                    self._atlases[command.tex_ref.get_tex_id()].use()
                    self._triangles.render(vertices=command.elem_count, first=command.idx_offset)
        target.scissor = (0, 0, *size)
        self._ctx.disable(self._ctx.BLEND)

    def release(self) -> None:
        for resource in (
            self._triangles,
            self._vertices,
            self._indices,
            self._program,
            self._clamp,
        ):
            resource.release()
        for atlas in self._atlases.values():
            atlas.release()

    def _begin(self, target: moderngl.Framebuffer, size: Size, flags: int) -> None:
        target.use()
        # A window's framebuffer object keeps its first size after a resize, so set it each time.
        target.viewport = target.scissor = (0, 0, *size)
        self._ctx.enable_only(flags)
        self._program["u_target_size"] = size

    def _upload(self, vertices: bytes, indices: bytes) -> None:
        for buffer, data in ((self._vertices, vertices), (self._indices, indices)):
            buffer.orphan(max(len(data), buffer.size))
            buffer.write(data)

    def _update_atlas(self, request: imgui.TextureData) -> None:
        """Keep up with the font atlas, which grows as new glyphs and sizes appear."""
        if request.status == imgui.TextureStatus.WANT_CREATE:
            atlas = self._ctx.texture((request.width, request.height), 4)
            self._atlases[atlas.glo] = atlas
            request.set_tex_id(atlas.glo)
        if request.status in (imgui.TextureStatus.WANT_CREATE, imgui.TextureStatus.WANT_UPDATES):
            self._atlases[request.get_tex_id()].write(request.get_pixels())
            request.set_status(imgui.TextureStatus.OK)
        elif request.status == imgui.TextureStatus.WANT_DESTROY and request.unused_frames > 0:
            if request.get_tex_id() in self._atlases:
                self._atlases.pop(request.get_tex_id()).release()
            request.set_tex_id(0)
            request.set_status(imgui.TextureStatus.DESTROYED)
