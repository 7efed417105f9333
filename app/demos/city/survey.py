"""What a cull did to each building, shown from above."""

import numpy as np

from app.demos import shapes
from app.demos.city.city import City
from app.ui import theme
from app.ui.theme import Color
from meshcore import DynamicMesh, Material, compose
from meshcore.arrays import Ints
from renderer import Camera, Overlay, Scene, Visibility

DRAWN, OCCLUDED, OUT_OF_VIEW = theme.GOOD, theme.ACCENT, theme.MUTED

_DIM: Color = (0.2, 0.22, 0.27, 1.0)  # `OUT_OF_VIEW`, for thousands of buildings at once
_FLOOR_EDGES = np.array([(0, 1), (1, 5), (5, 4), (4, 0)])  # corners, as in `Bounds.corners`


class Survey:
    def __init__(self, city: City) -> None:
        self._city = city
        boxes = [building.world_bounds() for building in city.buildings]
        self._corners = np.array([box.corners() for box in boxes])
        low, high = self._corners[:, 0], self._corners[:, -1]
        #: A plan of the city, with a rectangle for each building.
        self.map = Scene()
        self._footprints = self.map.add_many(
            DynamicMesh(*shapes.sheet(1, 1.0)),
            compose(low, scale=high - low),
            material=Material((1, 1, 1), unlit=True),
        )
        self._is_drawn = self._is_in_view = np.zeros(len(boxes), bool)

    def update(self, camera: Camera, visibility: Visibility) -> None:
        """A building is occluded if the frustum alone keeps it, and the frame's cull did not."""
        self._is_drawn, self._is_in_view = np.zeros((2, len(self._corners)), bool)
        self._is_drawn[_building_numbers(visibility)] = True
        self._is_in_view[_building_numbers(self._city.scene.cull(camera))] = True
        colors = np.array([theme.linear(color)[:3] for color in (_DIM, OCCLUDED, DRAWN)])
        self._footprints.tint = colors[self._is_in_view.astype(int) + self._is_drawn]

    def counts(self) -> dict[str, int]:
        return {
            "drawn": int(self._is_drawn.sum()),
            "occluded": int((self._is_in_view & ~self._is_drawn).sum()),
            "out_of_view": int((~self._is_in_view).sum()),
        }

    def outline_culled(self, overlay: Overlay) -> None:
        """A box for each occluded building, and a footprint for each that is out of view."""
        occluded = self._corners[self._is_in_view & ~self._is_drawn]
        overlay.add_box(occluded, theme.linear(OCCLUDED, 0.35), 1)
        footprints = self._corners[~self._is_in_view][:, _FLOOR_EDGES]
        overlay.add_lines(footprints.reshape(-1, 2, 3), theme.linear(OUT_OF_VIEW, 0.3), 1)


def _building_numbers(visibility: Visibility) -> Ints:
    numbers = [thing.data for thing in visibility.things()]
    return np.array([number for number in numbers if number is not None], np.intp)
