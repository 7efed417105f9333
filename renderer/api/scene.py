"""The scene: add objects, and ask what a camera sees."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from meshcore import Material
from meshcore.arrays import Floats, as_numbers
from meshcore.geometry.rays import checked_ray
from meshcore.geometry.transforms import checked_transform, checked_transforms
from renderer.api.handles import Crowd, Handle, Thing, handle_at
from renderer.api.hit import Hit, hit_from
from renderer.api.leaders import orphaning
from renderer.api.settings import check_distances, optional
from renderer.api.state import SceneState
from renderer.api.visibility import Visibility
from renderer.camera import Camera
from renderer.culling.cull import cull
from renderer.culling.view import View
from renderer.frame.prepare import prepare
from renderer.frame.ray_caster import RayCaster
from renderer.frame.ray_shapes import Ray
from renderer.lights import Sun
from renderer.scene.appearance import Appearance
from renderer.scene.assets import Drawable
from renderer.scene.sources import LIVE
from renderer.scene.style_facts import Style
from renderer.scene.table_columns import NO_SLOT


class Scene:
    """Objects in a world. It needs no OpenGL.

    Bounds follow every edit by themselves; there is nothing to recompute. Use a scene from one
    thread at a time. Its meshes may be updated from any thread. An exception, Ctrl-C included,
    leaves it as it was before the call or as it would be after.
    """

    def __init__(self) -> None:
        self._state = SceneState()

    def __len__(self) -> int:
        """The number of objects, counting each instance of a crowd."""
        return self._state.table.object_count

    def __iter__(self) -> Iterator[Thing | Crowd]:
        """Every `Thing` and `Crowd`, in the order added. The scene may be edited meanwhile."""
        state, table = self._state, self._state.table
        slots = ((table.born.values != 0) & (table.crowd.values == NO_SLOT)).nonzero()[0]
        in_order = slots[table.born[slots].argsort()].tolist()
        return iter([handle_at(state, slot) for slot in in_order])

    @property
    def sun(self) -> Sun | None:
        """The light, and its shadows. None, the default, gives fixed studio lights."""
        return self._state.sun

    @sun.setter
    def sun(self, sun: Sun | None) -> None:
        self._state.sun = optional(sun, Sun, "sun")

    def add(
        self,
        mesh_or_model: Drawable,
        transform: ArrayLike | None = None,
        min_distance: float = 0.0,
        max_distance: float | None = None,
        *,
        material: Material | None = None,
    ) -> Thing:
        """One object, placed in the world by a (4, 4) `transform`. Distances are metres.

        A `Bounds` is culled and explained but never drawn, for objects that you draw yourself.
        """
        matrix = None if transform is None else checked_transform(transform)
        distances = _distances(min_distance, max_distance)
        slot = self._state.table.add(self._style(mesh_or_model, material), matrix, distances)
        thing = self._state.handles[slot] = Thing(self._state, slot)
        return thing

    def add_many(
        self,
        mesh_or_model: Drawable,
        transforms: ArrayLike,
        min_distance: float = 0.0,
        max_distance: float | None = None,
        *,
        material: Material | None = None,
    ) -> Crowd:
        """One instance for each of (N, 4, 4) `transforms`. N may be 0."""
        matrices, distances = checked_transforms(transforms), _distances(min_distance, max_distance)
        slot = self._state.table.add_crowd(
            self._style(mesh_or_model, material), matrices, distances
        )
        crowd = self._state.handles[slot] = Crowd(self._state, slot)
        return crowd

    def remove(self, handle: Thing | Crowd) -> None:
        """Take an object or a whole crowd out. Using its handle afterwards is an error."""
        if not isinstance(handle, Handle) or handle._state is not self._state:
            raise ValueError(f"{handle!r} is not in this scene")
        if self._state.table.crowd[handle._slot] != NO_SLOT:
            raise ValueError(
                "one instance of a crowd cannot be removed: hide it, or give the crowd "
                "fewer transforms"
            )
        slots = handle._all_slots
        self._state.table.remove(slots, orphaning(self._state, slots))

    def cull(self, camera: Camera, viewport: tuple[int, int] | None = None) -> Visibility:
        """Find what `camera` may see.

        `viewport` is the picture's (width, height) in pixels. Without it, lines and points, whose
        size is in pixels, are tested against the near and far planes only.
        """
        view = View(camera, viewport)
        return Visibility(self._state, cull(prepare(self._state.world), view))

    def raycast(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        max_distance: float | None = None,
        *,
        ignore: Thing | Crowd | Iterable[Thing | Crowd] = (),
    ) -> Hit | None:
        """The nearest triangle on a ray, from either side, or None. No stale box can stop it.

        `origin` and `direction` are (3,), in the world. Distances are metres, however long
        `direction` is. It meets posed and morphed triangles at the finest level of detail, and
        passes through what is hidden or in `ignore`, and through lines, points and bare boxes.
        Displaced objects and billboards have their shape only in a picture: see `Renderer.pick`.
        """
        start, along = checked_ray(origin, direction)
        limit = np.inf if max_distance is None else _ray_length(max_distance)
        ignored = []
        for handle in [ignore] if isinstance(ignore, Handle) else ignore:
            if not isinstance(handle, Handle) or handle._state is not self._state:
                raise ValueError(f"cannot ignore {handle!r}: it is not in this scene")
            ignored.append(handle._slot)
        prepare(self._state.world)
        found = self._ray_caster.cast(Ray(start, along), limit, ignored)
        return found and hit_from(self._state, found)

    @cached_property
    def _ray_caster(self) -> RayCaster:
        return RayCaster(self._state.world)

    def _style(self, drawable: Drawable, material: Material | None) -> Style:
        styles = self._state.table.styles
        appearance = Appearance(optional(material, Material, "material"))
        return styles.style(styles.assets.asset(drawable), appearance, LIVE)


def _ray_length(max_distance: float) -> float:
    length = as_numbers(max_distance, "max_distance")
    if length.ndim or not length >= 0:
        raise ValueError(f"max_distance must be 0 or more metres, not {max_distance!r}")
    return float(length)


def _distances(minimum: float, maximum: float | None) -> tuple[float, float]:
    if maximum is None and isinstance(minimum, float) and minimum == 0:
        return 0.0, np.inf
    limits = (
        _number(minimum, "min_distance"),
        _number(np.inf if maximum is None else maximum, "max_distance"),
    )
    check_distances(*limits)
    return float(limits[0]), float(limits[1])


def _number(value: float, name: str) -> Floats:
    array = as_numbers(value, name).astype(np.float64)
    if array.ndim:
        raise ValueError(f"{name} must be one number here; a crowd's `{name}` takes one for each")
    return array
