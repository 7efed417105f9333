"""A sea of flat tiles that a vertex shader lifts into waves."""

import itertools
from importlib import resources

import moderngl
import numpy as np

from app.demos import shapes
from app.demos.demo import Demo, Keys, missing_pixels
from app.output.wording import counted
from app.shell import views
from app.shell.canvas import Canvas, Rect
from app.shell.orbit import Orbit
from app.ui import culling, theme, widgets
from meshcore import Bounds, DynamicMesh, Material, compose
from meshcore.arrays import Floats
from renderer import BoundsSource, Camera, Crowd, Displacement, Fixed, Live, Overlay, Scene, Thing

_PERIOD = 12.0  # metres after which the waves repeat
_TILES_PER_PERIOD = 6
_TILE = _PERIOD / _TILES_PER_PERIOD
_CELLS_PER_TILE = 4
_PERIODS = 5
_TILE_COUNT = (_PERIODS * _TILES_PER_PERIOD) ** 2
_FIRST_PHASE = 0.35  # a crest is about to pass beneath the camera
_ENOUGH, _TOO_LITTLE = 1.8, 0.6  # declared offsets, in metres
# Chequered to show the tiles, and one-sided so that a hole shows as one.
_WATER = [Material(blue, double_sided=False) for blue in ((0.012, 0.17, 0.42), (0.016, 0.23, 0.5))]
_FLOOR = Material((0.42, 0.035, 0.04), unlit=True)
_SURROUNDINGS = Bounds((-5, -1, -5), (5, 1, 5))


class WavesDemo(Demo):
    heading = "A shader makes waves"
    summary = "The tiles are flat until the GPU lifts them. S switches to culling them as flat."
    loop_seconds = 6.0
    moment = 1.5

    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__(ctx, Orbit((0, 1.5, 0), distance=11.0, yaw=14, pitch=9, fov=30))
        self._glsl = (resources.files("renderer.shaders") / "waves.glsl").read_text("utf-8")
        self._tiles: list[Crowd] = []
        self._add_tiles()
        # Red, to show through holes. It is smaller than the sea, so that it shows nowhere else.
        side = (_PERIODS - 1) * _PERIOD
        below = compose((-side / 2, -_ENOUGH, -side / 2))
        self._floor = self.scene.add(DynamicMesh(*shapes.sheet(1, side)), below, material=_FLOOR)
        # One whole repeat of the sea, never drawn: measuring it measures every tile.
        repeat = shapes.sheet(_TILES_PER_PERIOD * _CELLS_PER_TILE, _PERIOD)
        self._probe = Scene().add(DynamicMesh(*repeat))
        self._declare(_ENOUGH)

    @property
    def source(self) -> BoundsSource:
        return Fixed(ignore_displacement=True) if self.is_stale else Live()

    def set_stale(self, is_stale: bool) -> None:
        super().set_stale(is_stale)
        self._set_source(self.source)

    def own_keys(self) -> Keys:
        is_enough = self._displacement.length_limit == _ENOUGH
        return (("D", "declare too little" if is_enough else "declare enough"),)

    def animate(self) -> None:
        self._displacement.uniforms["u_phase"] = _FIRST_PHASE + self.time / self.loop_seconds

    def draw(self, canvas: Canvas) -> None:
        main, outside = views.lay_out(canvas.area, 0.36)
        if main == canvas.area:  # The holes open along the bottom, so the inset goes to the top.
            outside = outside._replace(y=main.height - outside.height - outside.y)
        camera = self.orbit.camera(main.aspect)
        self._stats = self.views.main.draw(canvas, main, self.scene, camera, Overlay())
        self._lost = self._tiles_lost(camera)
        self._measured = self.views.main.renderer.measure_displacement(self._probe)
        if self.is_stale:
            detail = "Flat boxes leave the view while their crests are still in it."
            canvas.caption(main, "Stale bounds: they ignore the shader", theme.WARNING, detail)
        else:
            detail = "Each box has grown by the offset that the shader declared."
            canvas.caption(main, self.mode.capitalize(), theme.GOOD, detail)
        self._draw_outside(canvas, outside, camera)

    def details(self) -> None:
        with widgets.region("verdict", widgets.em(6.4)):
            self._verdict()
        is_clamped = self._measured.is_clamped
        widgets.row("Mode", self.mode, self.mode_color)
        widgets.row("Declared", f"{self._displacement.length_limit:.2f} m")
        measured = f"{self._measured.length:.2f} m, on the GPU"
        widgets.row("Measured", measured, theme.WARNING if is_clamped else theme.GOOD)
        widgets.row("Tiles drawn", f"{self._tiles_drawn()} of {_TILE_COUNT}")
        culling.draw_row(self._stats)
        widgets.section("Lines")
        widgets.color_legend(
            (
                (self.mode_color, "the box of one tile"),
                (culling.FRUSTUM, "the frustum: what the camera sees"),
                (culling.CULLED, "tiles dropped for their flat boxes"),
            )
        )

    def report(self) -> dict[str, object]:
        return {
            "declared_offset": self._displacement.length_limit,
            "measured_offset": self._measured.length,
            "tiles": _TILE_COUNT,
            "tiles_drawn": self._tiles_drawn(),
            "missing_pixels": missing_pixels(self.views.main, self.scene, Overlay()),
        }

    def on_key(self, key: str) -> None:
        super().on_key(key)
        if key == "d":
            was_enough = self._displacement.length_limit == _ENOUGH
            self._declare(_TOO_LITTLE if was_enough else _ENOUGH)

    def _add_tiles(self) -> None:
        """The shader sees object space, so each place within a repeat needs a mesh of its own."""
        vertices, indices = shapes.sheet(_CELLS_PER_TILE, _TILE)
        starts = (np.arange(_PERIODS) - _PERIODS / 2) * _PERIOD
        repeats = compose([(x, 0, z) for x in starts for z in starts])
        for x, z in itertools.product(range(_TILES_PER_PERIOD), repeat=2):
            mesh = DynamicMesh(vertices + np.array([x, 0, z]) * _TILE, indices)
            self._tiles.append(self.scene.add_many(mesh, repeats, material=_WATER[(x + z) % 2]))

    def _declare(self, max_offset: float) -> None:
        self._displacement = Displacement(self._glsl, max_offset, {"u_period": _PERIOD})
        for handle in (self._probe, *self._tiles):
            handle.displacement = self._displacement
        self.animate()

    def _tiles_lost(self, camera: Camera) -> list[Thing]:
        """Those that this frame culled although a wave could lift them into view."""
        if not self.is_stale:
            return []
        flat = self._stats.visibility
        self._set_source(Live())
        grown = self.scene.cull(camera)
        self._set_source(self.source)
        return [
            tiles[index]
            for tiles in self._tiles
            for index in np.setdiff1d(grown.visible_indices(tiles), flat.visible_indices(tiles))
        ]

    def _set_source(self, source: BoundsSource) -> None:
        for tiles in self._tiles:
            tiles.bounds_source = source

    def _tiles_drawn(self) -> int:
        return self._stats.drawn - self._stats.visibility.is_visible(self._floor)

    def _verdict(self) -> None:
        if self.is_stale:
            reason = (
                "Their flat boxes are out of view. Where a wave lifts one in, the red floor shows."
            )
            headline = f"{counted(len(self._lost), 'tile')} dropped too soon"
            widgets.verdict(headline, reason, culling.CULLED)
        elif self._measured.is_clamped:
            reason = "The shader is held to the offset it declared, so no wave can leave its box."
            widgets.verdict("Flattened, but never lost", reason, theme.WARNING)
        else:
            reason = "The declared offset covers the measured one, so every box holds its waves."
            widgets.verdict("Nothing is lost", reason, theme.GOOD)

    def _draw_outside(self, canvas: Canvas, rect: Rect, camera: Camera) -> None:
        overlay = Overlay()
        if self.shows_boxes:
            middle = self._tiles[len(self._tiles) // 2 + _TILES_PER_PERIOD // 2][_PERIODS**2 // 2]
            overlay.add_box(middle.world_bounds(), theme.linear(self.mode_color), on_top=True)
            overlay.add_box(_corners(self._lost), theme.linear(culling.CULLED), on_top=True)
        onlooker = views.onlooker(self.orbit, _SURROUNDINGS, rect.aspect).camera(rect.aspect)
        self._floor.hidden = True
        self.views.outside.watch(
            canvas,
            rect,
            self.scene,
            onlooker,
            overlay,
            watched=camera,
            reach=self.orbit.distance,
            show_culled=False,
        )
        self._floor.hidden = False
        canvas.caption(rect, "From outside", theme.MUTED)


def _corners(things: list[Thing]) -> Floats:
    return np.array([thing.world_bounds().corners() for thing in things])
