"""What a cull did to each building, shown from above."""

import numpy as np

from app.demos.city.city import City
from app.demos.solids import quads
from app.ui import theme
from meshcore import Bounds, Material, compose
from renderer import Camera, Overlay, Scene, Visibility

DRAWN, OCCLUDED, OUT_OF_VIEW = theme.GOOD, theme.ACCENT, theme.MUTED

#: For a building that is out of view, occluded, or drawn.
_MAP_COLORS = np.array([theme.linear(color)[:3] for color in (theme.OUTLINE, OCCLUDED, DRAWN)])
#: The corners of a box's floor, numbered as in `Bounds.corners`, and its edges.
_FLOOR = [0, 4, 5, 1]
_FLOOR_EDGES = np.column_stack((_FLOOR, np.roll(_FLOOR, 1)))


class CullMap:
    def __init__(self, city: City) -> None:
        boxes = [building.world_bounds() for building in city.buildings]
        self._corners = np.array([box.corners() for box in boxes])
        low, high = self._corners[:, 0], self._corners[:, -1]
        # The buildings' boxes alone, for a quick frustum cull.
        self._box_scene = Scene()
        unit_box = Bounds((0, 0, 0), (1, 1, 1))
        self._boxes = self._box_scene.add_many(unit_box, compose(low, scale=high - low))
        self._is_drawn = self._is_in_view = np.zeros(len(boxes), bool)

        #: A plan of the city, with a rectangle for each building.
        self.scene = Scene()
        self._footprints = quads(self._corners[:, _FLOOR], (0, 0, 0)).mesh()
        self.scene.add(self._footprints, material=Material((1, 1, 1), unlit=True))

    def update(self, camera: Camera, visibility: Visibility) -> None:
        """A building is occluded if the frustum alone keeps it, and the frame's cull did not."""
        numbers = [thing.data for thing in visibility.things()]
        self._is_drawn = np.zeros(len(self._corners), bool)
        self._is_drawn[[number for number in numbers if number is not None]] = True
        self._is_in_view = self._is_drawn.copy()
        self._is_in_view[self._box_scene.cull(camera).visible_indices(self._boxes)] = True
        colors = _MAP_COLORS[self._is_in_view.astype(int) + self._is_drawn]
        self._footprints.update_attributes(colors=colors.repeat(4, axis=0))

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
