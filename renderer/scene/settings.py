"""The settings that single objects and crowds have in common."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from meshcore import DynamicMesh, Material, Model
from meshcore.arrays import (
    LARGEST,
    Floats,
    Ints,
    as_numbers,
    finite_number,
    frozen,
    per_axis_lengths,
)
from renderer.scene.columns import Column
from renderer.scene.look import Displacement, Look
from renderer.scene.recipes import Recipe
from renderer.scene.slots import Selection, grouped
from renderer.scene.sources import BoundsSource
from renderer.scene.world import World


class Settings:
    """A refused value raises, and changes nothing.

    On a crowd, a setting applies to every instance and to those added later. `hidden`, `tint` and
    the distance settings also take one value per instance; reading gives the last shared value.
    """

    __slots__ = ("_born", "_own_slot", "_world")

    def __init__(self, world: World, slot: int) -> None:
        self._world = world
        self._own_slot = slot
        self._born = int(world.table.born[slot])

    @property
    def drawable(self) -> DynamicMesh | Model:
        """The mesh or model that is drawn."""
        return self._recipe.asset.drawable

    @property
    def hidden(self) -> bool:
        return bool(self._world.table.hidden[self._slot])

    @hidden.setter
    def hidden(self, hidden: ArrayLike) -> None:
        self._write(self._world.table.hidden, self._flags(hidden, "hidden"))

    @property
    def min_distance(self) -> float:
        """Not drawn while even the farthest point of its world bounds is nearer than this."""
        return float(self._world.table.min_distance[self._slot])

    @min_distance.setter
    def min_distance(self, distance: ArrayLike) -> None:
        values = self._one_or_each(distance, "min_distance")
        check_distances(values, self._world.table.max_distance[self._reached_by(values)])
        self._write(self._world.table.min_distance, values)

    @property
    def max_distance(self) -> float | None:
        """Not drawn while even the nearest point of its world bounds is farther than this."""
        distance = float(self._world.table.max_distance[self._slot])
        return None if distance == np.inf else distance

    @max_distance.setter
    def max_distance(self, distance: ArrayLike | None) -> None:
        values = self._one_or_each(np.inf if distance is None else distance, "max_distance")
        check_distances(self._world.table.min_distance[self._reached_by(values)], values)
        self._write(self._world.table.max_distance, values)

    @property
    def never_distance_cull(self) -> bool:
        """Ignore both draw distances, without forgetting them."""
        return bool(self._world.table.never_distance_cull[self._slot])

    @never_distance_cull.setter
    def never_distance_cull(self, never: ArrayLike) -> None:
        flags = self._flags(never, "never_distance_cull")
        self._write(self._world.table.never_distance_cull, flags)

    @property
    def positive_extension(self) -> Floats:
        """Metres added to the +X, +Y and +Z faces of the bounds, in object space."""
        return frozen(np.array(self._world.table.positive_extension[self._slot]))

    @positive_extension.setter
    def positive_extension(self, lengths: ArrayLike) -> None:
        values = per_axis_lengths(lengths, "positive_extension")
        self._write(self._world.table.positive_extension, values)

    @property
    def negative_extension(self) -> Floats:
        """Metres added to the -X, -Y and -Z faces, also given as positive numbers."""
        return frozen(np.array(self._world.table.negative_extension[self._slot]))

    @negative_extension.setter
    def negative_extension(self, lengths: ArrayLike) -> None:
        values = per_axis_lengths(lengths, "negative_extension")
        self._write(self._world.table.negative_extension, values)

    @property
    def bounds_scale(self) -> float:
        """Scales the extended bounds about their centre. At least 1."""
        return float(self._world.table.bounds_scale[self._slot])

    @bounds_scale.setter
    def bounds_scale(self, scale: float) -> None:
        if finite_number(scale, "bounds_scale") < 1:
            raise ValueError(f"bounds_scale may only enlarge the bounds, but {scale:g} is below 1")
        if scale > LARGEST:
            raise ValueError(f"bounds_scale must be below {LARGEST:g}, but is {scale:g}")
        self._write(self._world.table.bounds_scale, np.array(scale, np.float64))

    @property
    def tint(self) -> Floats:
        """Linear RGB that multiplies the colour. Unlike a material, it does not split a draw."""
        return frozen(np.array(self._world.table.tint[self._slot], np.float64))

    @tint.setter
    def tint(self, color: ArrayLike) -> None:
        values = self._one_or_each(color, "tint", (3,))
        if not (np.abs(values) < LARGEST).all():
            raise ValueError("tint must be finite")
        self._write(self._world.table.tint, values)

    @property
    def material(self) -> Material | None:
        """Used in place of a model's own materials, or a mesh's plain grey."""
        return self._recipe.look.material

    @material.setter
    def material(self, material: Material | None) -> None:
        self._restyle(material=optional(material, Material, "material"))

    @property
    def displacement(self) -> Displacement | None:
        return self._recipe.look.displacement

    @displacement.setter
    def displacement(self, displacement: Displacement | None) -> None:
        self._restyle(displacement=optional(displacement, Displacement, "displacement"))

    @property
    def billboard(self) -> bool:
        """Turn the object about its origin so that its XY plane faces the camera."""
        return self._recipe.look.billboard

    @billboard.setter
    def billboard(self, billboard: bool) -> None:
        self._restyle(billboard=bool(billboard))

    @property
    def line_width(self) -> float:
        """In pixels."""
        return self._recipe.look.line_width

    @line_width.setter
    def line_width(self, pixels: float) -> None:
        self._restyle(line_width=_pixels(pixels, "line_width"))

    @property
    def point_size(self) -> float:
        """In pixels."""
        return self._recipe.look.point_size

    @point_size.setter
    def point_size(self, pixels: float) -> None:
        self._restyle(point_size=_pixels(pixels, "point_size"))

    @property
    def _slot(self) -> int:
        """The slot that settings are read from."""
        if self._world.table.born[self._own_slot] != self._born:
            raise ValueError("this object has been removed from its scene")
        return self._own_slot

    @property
    def _members(self) -> Selection:
        """The slots of the objects that are drawn."""
        return self._slot

    @property
    def _all_slots(self) -> Ints:
        """`_members` and `_slot`, ascending."""
        return np.array([self._slot])

    @property
    def _shape(self) -> tuple[int, ...]:
        """The shape of an array with one value for each member."""
        return ()

    @property
    def _recipe(self) -> Recipe:
        return self._world.recipes.of(self._slot)

    def _one_or_each(self, values: ArrayLike, name: str, item: tuple[int, ...] = ()) -> Floats:
        array = as_numbers(values, name).astype(np.float64)
        if array.shape not in (item, self._shape + item):
            one = f"{item[0]} numbers" if item else "one value"
            each = f", or that for each of {self._shape[0]} instances" if self._shape else ""
            raise ValueError(f"{name} must be {one}{each}, but has shape {array.shape}")
        return array

    def _flags(self, values: ArrayLike, name: str) -> Floats:
        return self._one_or_each(np.asarray(values, bool).view(np.uint8), name)

    def _reached_by(self, numbers: Floats) -> Selection:
        """One number for all is also kept for instances yet to come."""
        return self._members if numbers.ndim else self._all_slots

    def _write(self, column: Column, values: Floats) -> None:
        column[self._members] = values
        if values.ndim < column.values.ndim:
            column[self._slot] = values
        self._world.table.mark_moved(self._members)

    def _restyle(self, source: BoundsSource | None = None, **look: Any) -> None:
        """Change the recipe. Members of a crowd keep whatever else they have of their own."""
        recipes, slots = self._world.recipes, self._all_slots
        changes = []
        for recipe_id, members in grouped(slots, self._world.table.recipe[slots]):
            old = recipes[recipe_id]
            new_look: Look = replace(old.look, **look)
            changes.append((members, (old.asset, new_look, source or old.source)))
        prepared = {key: recipes.prepare(*key) for _, key in changes}
        for members, key in changes:
            recipes.assign(members, prepared[key])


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
