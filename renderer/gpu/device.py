"""One renderer's place in a GL context: its framebuffers, and the state it borrows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import moderngl
import numpy as np

from meshcore.arrays import Ints
from renderer.camera import Camera
from renderer.draws import Draw
from renderer.gpu.context import release_headless_context
from renderer.gpu.current import current
from renderer.gpu.ownership import discard
from renderer.gpu.painter import TEXTURE_UNITS, Painter, Tally
from renderer.gpu.targets import Target

Size = tuple[int, int]


class Device:
    """Use it, and all that it hands out, within `active`."""

    def __init__(self, ctx: moderngl.Context, samples: int) -> None:
        self.ctx: Any = ctx
        self._targets: dict[str, Target] = {}
        self._is_closed = False
        with current(ctx):
            self.painter = Painter(ctx)
            self.largest_side: int = ctx.info["GL_MAX_RENDERBUFFER_SIZE"]
        self._samples = min(1 << samples.bit_length() - 1, ctx.max_samples) if samples > 1 else 0

    @contextmanager
    def active(self) -> Iterator[Painter]:
        if self._is_closed or self._has_lost_context():
            raise ValueError("this renderer, or its context, has been closed")
        with current(self.ctx):
            self.painter.resources.collect()
            yield self.painter

    def bound_size(self) -> Size | None:
        """The viewport of the user's framebuffer. `ctx.fbo` would miss one that a scope bound."""
        width, height = self.ctx.mglo.fbo.viewport[2:]
        return (width, height) if width > 0 and height > 0 else None

    def last_picture(self, blank_size: Size) -> Target:
        return self._targets.get("picture") or self._target("picture", blank_size)

    @contextmanager
    def drawing(self, kind: str, size: Size, clear: tuple[float, ...] = ()) -> Iterator[Target]:
        """Bind and clear the "picture" or "ids" target. The user's framebuffer comes back after."""
        ctx, target = self.ctx, self._target(kind, size)
        with self._own_state(target):
            ctx.depth_func, ctx.front_face, ctx.blend_equation = "<=", "ccw", moderngl.FUNC_ADD
            over = moderngl.ONE_MINUS_SRC_ALPHA
            ctx.blend_func = moderngl.SRC_ALPHA, over, moderngl.ONE, over
            ctx.fbo.clear(*clear)
            yield target
            target.resolve()

    def draw_ids(self, draws: list[Draw], camera: Camera, size: Size) -> tuple[Ints, Ints]:
        """Each (height, width): the slot, or -1, and the part of the nearest surface."""
        with self.drawing("ids", size) as target:
            self.painter.paint(draws, camera, size, Tally(), ids=True)
        ids = target.read()
        return ids[..., 0].astype(np.int32) - 1, ids[..., 1].astype(np.int32)

    def present(self, target: Target) -> None:
        """Fill the user's viewport with `target`'s picture."""
        ctx, painter, theirs = self.ctx, self.painter, self.ctx.mglo.fbo
        program = painter.programs.get("present")
        triangle = painter.resources.get(self, "present", lambda: ctx.vertex_array(program.gl, []))
        with self._own_state(target):
            theirs.use()
            target.texture.use(0)
            triangle.render(vertices=3)

    def close(self, with_context: bool) -> None:
        if not (self._is_closed or self._has_lost_context()):
            with self.active() as painter:
                painter.release()
                for target in self._targets.values():
                    target.release()
                if with_context:
                    release_headless_context(self.ctx)
        self._is_closed = True

    def _has_lost_context(self) -> bool:
        return not hasattr(self.ctx.mglo, "fbo")

    def _target(self, kind: str, size: Size) -> Target:
        target = self._targets.get(kind)
        if target is None or target.size != size:
            if target:
                target.release()
            samples, dtype = (self._samples, "f1") if kind == "picture" else (0, "f4")
            target = self._targets[kind] = Target(self.ctx, size, samples, dtype)
        return target

    @contextmanager
    def _own_state(self, target: Target) -> Iterator[None]:
        ctx = self.ctx
        theirs, scope = ctx.fbo, ctx.scope(target.framebuffer, moderngl.NOTHING)
        try:
            with scope:
                ctx.fbo = target.framebuffer  # a scope binds it without telling the context
                ctx.wireframe = False
                ctx.clear_samplers(0, len(TEXTURE_UNITS))
                yield
        finally:
            ctx.fbo = theirs
            discard(scope)
