"""The settings that single objects and crowds have in common."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from meshcore import Material
from meshcore.arrays import LARGEST, Floats, finite_number, frozen, per_axis_lengths
from renderer.api.rows import Rows
from renderer.scene.appearance import Displacement, Shading
from renderer.scene.assets import Drawable
from renderer.scene.table import MOVED, SETTINGS
from renderer.scene.table_columns import NO_SLOT


class Settings(Rows):
    """A refused value raises, and changes nothing. `Crowd` says how settings reach instances."""

    __slots__ = ()

    @property
    def drawable(self) -> Drawable:
        """The mesh, model, `Lod` or `Bounds` that was added."""
        return self._style.asset.drawable

    @property
    def data(self) -> Any:
        """Anything of your own; None unless set. An instance with none has its crowd's."""
        table, slot = self._table, self._slot
        if slot not in table.user_data and (crowd := int(table.crowd[slot])) != NO_SLOT:
            slot = crowd
        return table.user_data.get(slot)

    @data.setter
    def data(self, value: Any) -> None:
        self._table.set_user_data(self._slot, value)

    @property
    def hidden(self) -> bool:
        """A hidden object is not drawn, casts no shadow and stops no ray."""
        return bool(self._table.hidden[self._slot])

    @hidden.setter
    def hidden(self, hidden: ArrayLike) -> None:
        self._write(self._table.hidden, self._flags(hidden, "hidden"), SETTINGS)

    @property
    def casts_shadow(self) -> bool:
        """Whether the sun's light is blocked by it. True unless set."""
        return bool(self._table.casts_shadow[self._slot])

    @casts_shadow.setter
    def casts_shadow(self, casts: ArrayLike) -> None:
        self._write(self._table.casts_shadow, self._flags(casts, "casts_shadow"), 0)

    @property
    def blend_order(self) -> float:
        """Blended surfaces with lower values are drawn first, at any depth. 0 unless set."""
        return float(self._table.blend_order[self._slot])

    @blend_order.setter
    def blend_order(self, order: ArrayLike) -> None:
        values = self._one_or_each(order, "blend_order")
        if not np.isfinite(values).all():
            raise ValueError("blend_order must be finite")
        self._write(self._table.blend_order, values, 0)

    @property
    def min_distance(self) -> float:
        """Not drawn while all of its world bounds are within this many metres of the eye."""
        return float(self._table.min_distance[self._slot])

    @min_distance.setter
    def min_distance(self, distance: ArrayLike) -> None:
        values = self._one_or_each(distance, "min_distance")
        check_distances(values, self._table.max_distance[self._reached_by(values)])
        self._write(self._table.min_distance, values, SETTINGS)

    @property
    def max_distance(self) -> float | None:
        """Not drawn while all of its world bounds are beyond this many metres. None is no limit."""
        distance = float(self._table.max_distance[self._slot])
        return None if distance == np.inf else distance

    @max_distance.setter
    def max_distance(self, distance: ArrayLike | None) -> None:
        values = self._one_or_each(np.inf if distance is None else distance, "max_distance")
        check_distances(self._table.min_distance[self._reached_by(values)], values)
        self._write(self._table.max_distance, values, SETTINGS)

    @property
    def never_distance_cull(self) -> bool:
        """Ignore both draw distances, without forgetting them."""
        return bool(self._table.never_distance_cull[self._slot])

    @never_distance_cull.setter
    def never_distance_cull(self, never: ArrayLike) -> None:
        flags = self._flags(never, "never_distance_cull")
        self._write(self._table.never_distance_cull, flags, SETTINGS)

    @property
    def positive_extension(self) -> Floats:
        """(3,): metres added to the +X, +Y and +Z faces of the bounds, in object space."""
        return frozen(np.array(self._table.positive_extension[self._slot]))

    @positive_extension.setter
    def positive_extension(self, lengths: ArrayLike) -> None:
        values = per_axis_lengths(lengths, "positive_extension")
        self._write(self._table.positive_extension, values, MOVED)

    @property
    def negative_extension(self) -> Floats:
        """(3,): metres added to the -X, -Y and -Z faces, also given as positive numbers."""
        return frozen(np.array(self._table.negative_extension[self._slot]))

    @negative_extension.setter
    def negative_extension(self, lengths: ArrayLike) -> None:
        values = per_axis_lengths(lengths, "negative_extension")
        self._write(self._table.negative_extension, values, MOVED)

    @property
    def bounds_scale(self) -> float:
        """Scales the extended bounds about their centre. At least 1."""
        return float(self._table.bounds_scale[self._slot])

    @bounds_scale.setter
    def bounds_scale(self, scale: float) -> None:
        if finite_number(scale, "bounds_scale") < 1:
            raise ValueError(f"bounds_scale may only enlarge the bounds, but {scale:g} is below 1")
        if scale > LARGEST:
            raise ValueError(f"bounds_scale must be below {LARGEST:g}, but is {scale:g}")
        self._write(self._table.bounds_scale, np.array(scale, np.float64), MOVED)

    @property
    def tint(self) -> Floats:
        """(3,): linear RGB that multiplies the colour."""
        return frozen(np.array(self._table.tint[self._slot], np.float64))

    @tint.setter
    def tint(self, color: ArrayLike) -> None:
        values = self._one_or_each(color, "tint", (3,))
        if not (np.abs(values) < LARGEST).all():
            raise ValueError("tint must be finite")
        self._write(self._table.tint, values, 0)

    @property
    def material(self) -> Material | None:
        """Used in place of a model's own materials, or a mesh's plain grey."""
        return self._style.appearance.material

    @material.setter
    def material(self, material: Material | None) -> None:
        self._restyle(material=optional(material, Material, "material"))

    @property
    def displacement(self) -> Displacement | None:
        """A GLSL function that moves its vertices. The bounds grow to cover it."""
        return self._style.appearance.displacement

    @displacement.setter
    def displacement(self, displacement: Displacement | None) -> None:
        self._restyle(displacement=optional(displacement, Displacement, "displacement"))

    @property
    def shading(self) -> Shading | None:
        """A GLSL function that changes its surface, in every part, before that is lit."""
        return self._style.appearance.shading

    @shading.setter
    def shading(self, shading: Shading | None) -> None:
        self._restyle(shading=optional(shading, Shading, "shading"))

    @property
    def billboard(self) -> bool:
        """Turn the object about its origin so that its XY plane faces the camera."""
        return self._style.appearance.billboard

    @billboard.setter
    def billboard(self, billboard: bool) -> None:
        self._restyle(billboard=bool(billboard))

    @property
    def line_width(self) -> float:
        """How wide its lines are drawn, in pixels."""
        return self._style.appearance.line_width

    @line_width.setter
    def line_width(self, pixels: float) -> None:
        self._restyle(line_width=_pixels(pixels, "line_width"))

    @property
    def point_size(self) -> float:
        """How large its points are drawn, in pixels."""
        return self._style.appearance.point_size

    @point_size.setter
    def point_size(self, pixels: float) -> None:
        self._restyle(point_size=_pixels(pixels, "point_size"))


def check_distances(minimum: Floats, maximum: Floats) -> None:
    if not (np.isfinite(minimum) & (minimum >= 0)).all():
        raise ValueError("min_distance must be a finite number of metres, 0 or more")
    if not (maximum > 0).all():
        raise ValueError("max_distance must be above 0; None means no limit")
    if (minimum > maximum).any():
        raise ValueError("min_distance is above max_distance, so the object could never be drawn")


def optional(value: Any, kind: type, name: str) -> Any:
    if value is not None and not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__} or None, not {type(value).__name__}")
    return value


def _pixels(value: float, name: str) -> float:
    if (pixels := finite_number(value, name)) <= 0:
        raise ValueError(f"{name} must be above 0 pixels, not {value}")
    return pixels
