import numpy as np
import pytest

from app.demos.crowd import CrowdDemo
from app.demos.land import SIDE, Land
from app.demos.land_tiles import LandTiles
from app.demos.quad import QUAD, TRIANGLE, QuadDemo
from app.demos.shapes import sheet
from app.demos.terrain import TerrainDemo
from app.demos.waves import WavesDemo
from app.shell.offscreen import run_offscreen
from app.shell.screen import Drag
from renderer import Camera, Fixed, Live
from tests.support.screens import require_opengl

SMALL = (560, 300)


@pytest.fixture(autouse=True)
def _opengl():
    require_opengl()


def report(run):
    run.still()
    return run.screen.report()


def test_the_triangle_becomes_the_quad_by_updates_and_then_loops():
    with run_offscreen(QuadDemo, SMALL) as run:
        demo = run.screen
        np.testing.assert_array_equal(demo.mesh.active.vertices, TRIANGLE)
        run.play(demo.moment)
        np.testing.assert_array_equal(demo.mesh.active.vertices, QUAD)
        grown = demo.mesh.active.revision
        run.play(demo.loop_seconds - demo.moment + 0.2)
        np.testing.assert_array_equal(demo.mesh.active.vertices, TRIANGLE)
        assert demo.mesh.active.revision > grown > 25


@pytest.mark.parametrize("size", [(560, 300), (1300, 240), (400, 600)])
@pytest.mark.parametrize("drag", [(0, 0), (-0.1, 0.1)])
def test_the_bug_shows_in_any_window_and_after_orbiting(size, drag):
    with run_offscreen(QuadDemo, size) as run:
        run.screen.on_drag(Drag(*drag, "left", False))
        run.screen.advance(run.screen.moment)
        assert run.screen.thing.bounds_source == Live()
        assert report(run)["mesh_pixels"] > 500
        run.screen.on_key("s")
        assert run.screen.thing.bounds_source == Fixed()
        assert not report(run)["drawn"]


def test_space_pauses_r_restarts_and_b_hides_the_boxes():
    with run_offscreen(QuadDemo, SMALL) as run:
        demo = run.screen
        demo.advance(1.5)
        demo.on_key("space")
        demo.advance(1.0)
        assert demo.time == 1.5
        demo.on_key("r")
        assert demo.mesh.active.vertex_count == 3
        greens = []
        for _ in range(2):
            red, green, blue = np.array(run.still(), int)[110:, 280:].transpose(2, 0, 1)
            greens.append(((green > red + 80) & (green > blue + 40)).sum())
            demo.on_key("b")
        assert greens[0] > 50
        assert greens[1] == 0


def test_a_bad_index_leaves_the_very_same_snapshot():
    with run_offscreen(QuadDemo, SMALL) as run:
        run.screen.advance(1.5)
        before = run.screen.mesh.active
        run.screen.on_key("i")
        assert run.screen.mesh.active is before


def test_waves_that_declare_too_little_are_flattened_but_never_lost():
    with run_offscreen(WavesDemo, SMALL) as run:
        run.screen.advance(run.screen.moment)
        tall = np.array(run.still())[:, 280:]
        run.screen.on_key("d")
        assert (np.array(run.still())[:, 280:] != tall).any(axis=2).mean() > 0.1
        fields = run.screen.report()
    assert fields["declared_offset"] < fields["measured_offset"]
    assert fields["missing_pixels"] == 0


def test_stale_waves_are_lost_by_their_bounds_source_and_not_hidden():
    with run_offscreen(WavesDemo, SMALL) as run:
        demo = run.screen
        demo.advance(demo.moment)
        demo.on_key("s")
        assert report(run)["missing_pixels"] > 500
        seas = [handle for handle in demo.scene if handle.displacement]
        assert {sea.bounds_source for sea in seas} == {Fixed(ignore_displacement=True)}
        assert not any(tile.hidden for sea in seas for tile in sea)


def test_no_fox_jumps_between_dashes_or_at_the_end_of_the_loop():
    with run_offscreen(CrowdDemo, SMALL) as run:
        demo, roots = run.screen, []
        foxes = [demo.characters[index] for index in range(12)]
        for _ in range(round(demo.loop_seconds / 0.1) + 2):
            roots.append([(fox.pose.node_matrix("root") @ fox.transform)[3, :3] for fox in foxes])
            demo.advance(0.1)
    steps = np.linalg.norm(np.diff(roots, axis=0), axis=2)
    assert 0.3 < steps.max() < 0.7


def test_the_lands_box_grows_with_a_mound_and_shrinks_back_exactly():
    land = Land()
    first = land.mesh.active.bounds
    land.lift((SIDE, 0), 7, 30)  # at a corner, so that the brush is cut off
    assert land.mesh.active.bounds.max[1] == land.mesh.active.vertices[:, 1].max() > 20
    land.reset()
    assert land.mesh.active.bounds == first


def test_the_tiles_index_every_triangle_of_a_sheet_once():
    vertices, expected = sheet(54, 1.0)
    triangles = LandTiles(vertices.reshape(55, 55, 3)).triangles(np.arange(4), np.arange(0))
    assert sorted(triangles.tolist()) == sorted(expected.tolist())


def test_coarse_tiles_cover_the_sheet_with_no_crack_beside_fine_ones():
    vertices, _ = sheet(54, 54.0)
    triangles = LandTiles(vertices.reshape(55, 55, 3)).triangles([0], [1, 2, 3])
    a, b, c = vertices[triangles.T]
    areas = np.cross(b - a, c - a)[:, 1] / 2
    assert areas.min() > 0
    assert (areas.sum(), len(triangles)) == (54 * 54, 2 * 27 * 27 + 3 * 234)
    edges = {(t[n - 1], t[n]) for t in triangles.tolist() for n in range(3)}
    assert sum((end, start) not in edges for start, end in edges) == 4 * 54  # only the rim


@pytest.mark.parametrize("row", [0, 26, 27, 28, 54])
@pytest.mark.parametrize("column", [0, 27, 40])
def test_a_raised_vertex_brings_every_tile_that_uses_it_into_view(row, column):
    rows = sheet(54, 54.0)[0].reshape(55, 55, 3)
    tiles = LandTiles(rows)
    over_the_land = Camera.orthographic((27, 20, 100), (27, 20, 0), 10, aspect=10)
    assert len(tiles.in_view(over_the_land)) == 0
    rows[row, column, 1] = 20
    tiles.measure(row, row + 1)
    users = [
        tile for tile in range(4) if row * 55 + column in tiles.triangles([tile], np.arange(0))
    ]
    assert tiles.in_view(over_the_land).tolist() == users


def test_the_land_indexes_few_triangles_but_all_that_the_camera_sees():
    land = Land()
    for eye in ((60, 30, 150), (150, 12, 40)):
        camera = Camera.perspective(eye, (100, 0, 100), 30)
        land.lift((30, 30), 7, 50)
        land.index_for(camera)
        mesh = land.mesh.active
        clip = np.c_[mesh.vertices, np.ones(mesh.vertex_count)] @ camera.view_projection
        is_seen = (np.abs(clip[:, :3]) <= clip[:, 3:]).all(axis=1)
        is_indexed = np.bincount(mesh.indices.ravel(), minlength=mesh.vertex_count) > 0
        is_near = np.linalg.norm(mesh.vertices - eye, axis=1) < 80
        is_coarse = (np.indices((1000, 1000)) % 3 == 0).all(axis=0).ravel()
        assert (is_seen & is_near).any()
        assert is_indexed[is_seen & (is_near | is_coarse)].all()
        assert is_indexed.mean() < 0.25


def test_the_brush_lands_under_the_cursor_and_shift_digs():
    with run_offscreen(TerrainDemo, SMALL) as run:
        demo, cursor = run.screen, (400.0, 100.0)
        run.still()
        before = demo.land.mesh.active.vertices
        demo.on_cursor(cursor)
        demo.on_button("left", shift=True)
        demo.on_button(None, shift=True)
        demo.advance(0.2)
        change = demo.land.mesh.active.vertices[:, 1] - before[:, 1]
        view = demo.views.main
        offset, ray = before[change.argmin()] - view.camera.eye, view.ray(cursor)
    assert change.max() == 0 > change.min()
    assert np.linalg.norm(np.cross(offset, ray)) / np.linalg.norm(ray) < 0.5
