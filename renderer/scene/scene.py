"""The scene: add objects, and ask what a camera sees."""

import numpy as np
from numpy.typing import ArrayLike

from meshcore import DynamicMesh, Material, Model
from meshcore.arrays import Floats, as_numbers
from meshcore.geometry.transforms import IDENTITY, checked_transform, checked_transforms
from renderer.camera import Camera
from renderer.culling.stage import View, cull
from renderer.culling.visibility import Visibility
from renderer.scene.handles import Crowd, Handle, Thing
from renderer.scene.look import Look
from renderer.scene.settings import check_distances, optional
from renderer.scene.sources import Live
from renderer.scene.world import World


class Scene:
    """Objects in a world. It needs no OpenGL.

    Bounds follow every edit by themselves; there is nothing to recompute. Use a scene from one
    thread at a time. Its meshes may be updated from any thread.
    """

    def __init__(self) -> None:
        self._world = World()

    def __len__(self) -> int:
        """The number of objects, counting each instance of a crowd."""
        return self._world.table.object_count

    def add(
        self,
        mesh_or_model: DynamicMesh | Model,
        transform: ArrayLike | None = None,
        min_distance: float = 0.0,
        max_distance: float | None = None,
        *,
        material: Material | None = None,
    ) -> Thing:
        matrix = IDENTITY if transform is None else checked_transform(transform)
        slot = self._new_slot(mesh_or_model, min_distance, max_distance, material)
        table = self._world.table
        table.transform[slot] = matrix
        table.is_object[slot] = True
        table.object_count += 1
        return Thing(self._world, slot)

    def add_many(
        self,
        mesh_or_model: DynamicMesh | Model,
        transforms: ArrayLike,
        min_distance: float = 0.0,
        max_distance: float | None = None,
        *,
        material: Material | None = None,
    ) -> Crowd:
        """One instance for each of (N, 4, 4) `transforms`. N may be 0."""
        matrices = checked_transforms(transforms)
        slot = self._new_slot(mesh_or_model, min_distance, max_distance, material)
        crowd = Crowd(self._world, slot)
        crowd.set_transforms(matrices)
        return crowd

    def remove(self, handle: Thing | Crowd) -> None:
        """Take an object or a whole crowd out. Using its handle afterwards is an error."""
        if not isinstance(handle, Handle) or handle._world is not self._world:
            raise ValueError(f"{handle!r} is not in this scene")
        if self._world.table.in_crowd[handle._slot]:
            raise ValueError(
                "one instance of a crowd cannot be removed: hide it, or give the crowd "
                "fewer transforms"
            )
        self._world.remove(handle._all_slots)

    def cull(self, camera: Camera, viewport: tuple[int, int] | None = None) -> Visibility:
        """Find what `camera` may see.

        `viewport` is the picture's (width, height) in pixels. Without it, lines and points, whose
        size is in pixels, are tested against the near and far planes only.
        """
        return Visibility(self._world, cull(self._world, View(camera, viewport)))

    def _new_slot(
        self,
        drawable: DynamicMesh | Model,
        min_distance: float,
        max_distance: float | None,
        material: Material | None,
    ) -> int:
        table, recipes = self._world.table, self._world.recipes
        distances = None
        if max_distance is not None or not (isinstance(min_distance, float) and min_distance == 0):
            maximum = np.inf if max_distance is None else max_distance
            distances = _number(min_distance, "min_distance"), _number(maximum, "max_distance")
            check_distances(*distances)
        look = Look(optional(material, Material, "material"))
        recipe = recipes.prepare(recipes.asset_for(drawable), look, Live())

        slots = table.allocate(1)
        recipes.assign(slots, recipe)
        if distances:
            table.min_distance[slots], table.max_distance[slots] = distances
        return int(slots[0])


def _number(value: float, name: str) -> Floats:
    array = as_numbers(value, name).astype(np.float64)
    if array.ndim:
        raise ValueError(f"{name} must be one number here; a crowd's `{name}` takes one for each")
    return array
