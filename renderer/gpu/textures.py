"""Float arrays that shaders index, held in textures."""

import moderngl

from meshcore.arrays import Floats32
from renderer.gpu.ownership import discard

_ROW_LENGTH = 4096  # as `element` in instances.glsl expects


class ArrayTexture:
    """A long array of float vectors. It grows as needed, and is otherwise reused."""

    def __init__(self, ctx: moderngl.Context, components: int = 4) -> None:
        self._ctx = ctx
        self._components = components
        self._texture: moderngl.Texture | None = None

    def write(self, values: Floats32) -> int:
        """Upload contiguous floats. Returns the number of bytes."""
        texels = values.reshape(-1, self._components)
        rows, rest = divmod(len(texels), _ROW_LENGTH)
        size = min(len(texels), _ROW_LENGTH), rows + bool(rest)
        if not self._texture or self._texture.width < size[0] or self._texture.height < size[1]:
            if size[1] > (limit := self._ctx.info["GL_MAX_TEXTURE_SIZE"]):
                raise ValueError(
                    f"a draw needs {len(texels):,} texels of instance, morph or skin data, "
                    f"but this GPU holds at most {limit * _ROW_LENGTH:,} in one texture"
                )
            self.release()
            texture = self._ctx.texture(size, self._components, dtype="f4")
            texture.filter = moderngl.NEAREST, moderngl.NEAREST
            self._texture = texture
        if rows:
            self._texture.write(texels[: rows * _ROW_LENGTH], (0, 0, _ROW_LENGTH, rows))
        if rest:
            self._texture.write(texels[rows * _ROW_LENGTH :], (0, rows, rest, 1))
        return values.nbytes

    def use(self, unit: int) -> None:
        if self._texture:
            self._texture.use(unit)

    def release(self) -> None:
        texture, self._texture = self._texture, None
        if texture:
            discard(texture)
