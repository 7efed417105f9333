"""The editor add-on, in Godot itself: what it imports is never culled while in view."""

from statistics import median

import numpy as np
import pytest

from benchmarks.fbx_files import Z_UP
from meshcore import load_model
from tests.engines import hard_cases
from tests.engines.godot import rigs
from tests.engines.godot.project import ADD_ON, HERE, Project, corpus_files, diagonal, overshoot
from tests.support.gltf import Gltf

pytestmark = pytest.mark.slow

FILES = rigs.CASES | rigs.RANDOM
FACE = "5"


def wild_moments(model, seed, count):
    """Blends, additive clips, and joints that are turned and moved at random under any morphs."""
    rng, moments = np.random.default_rng(seed), []
    rest = model.rig.rest[:, 0]
    morphed = {part.node for part in model.parts if part.primitive.morph_positions is not None}
    joints = {joint for part in model.parts if part.skin for joint in part.skin.joints.tolist()}

    def some_clip():
        index = int(rng.integers(len(model.clips)))
        return index, rng.uniform(0, model.clips[index].duration)

    def some_transform(node):
        moved = rest[model.rig.rows(node, "translation")] * rng.uniform(-3, 3, 3)
        return np.concatenate((moved, rng.normal(size=4), rest[model.rig.rows(node, "scale")]))

    def some_weights():
        return {
            node: rng.choice([-1, 1, 1, 0.3], len(model.nodes[node].weights)) for node in morphed
        }

    for _ in range(count):
        moments.append({"transforms": {n: some_transform(n) for n in joints}})
        moments[-1]["weights"] = some_weights()
        if model.clips:
            moments.append({"clips": [some_clip(), some_clip(), rng.random()]})
            moments.append({"clips": [some_clip(), some_clip(), 1.0], "additive": True})
            moments[-1]["weights"] = some_weights()
    return moments


def run_wild(folder, paths, count):
    """For each file that imports, its moments and Godot's answer."""
    project = Project(folder, [ADD_ON])
    requests = [
        {
            "scene": project.add(f"model{seed}", path),
            "moments": wild_moments(load_model(path), seed, count),
        }
        for seed, path in enumerate(paths.values())
    ]
    log = project.run_editor()
    answers = zip(paths, requests, project.ask(requests), strict=True)
    return {name: (asked["moments"], answer) for name, asked, answer in answers if answer}, log


def assert_inside(answer):
    assert answer["moments"][0]
    for meshes in answer["moments"]:
        for node, measured in meshes.items():
            # Both boxes are float32 sums, and a rigid mesh touches its own.
            noise = 4e-6 * np.abs(measured["vertices"]).max()
            assert overshoot(measured) <= noise, f"node {node} is outside"


@pytest.fixture(scope="module")
def wild(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    paths = {
        name: build().save(folder / f"{n}.glb") for n, (name, build) in enumerate(FILES.items())
    }
    return run_wild(tmp_path_factory.mktemp("godot"), paths, count=6)


@pytest.mark.parametrize("name", FILES)
def test_no_vertex_leaves_the_box_and_the_game_gets_no_code(wild, name):
    _, answer = wild[0][name]
    assert_inside(answer)
    assert answer["scripts"] == 0


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("a face on a merged skeleton", 1),
        ("a rig scaled by 0.01", 0.01),
        ("a rig scaled by 100", 100),
    ],
)
def test_the_margin_is_in_the_skeletons_units(wild, name, unit):
    margins = wild[0][name][1]["margins"]
    assert margins[FACE] * unit == pytest.approx(rigs.FACE_TRAVEL, rel=0.002)
    assert margins["4"] == 0


def test_the_margin_grows_with_the_bone_scales_in_the_files_clips(wild):
    margins = wild[0]["a head that a clip inflates"][1]["margins"]
    assert margins[FACE] == pytest.approx(3 * rigs.FACE_TRAVEL, rel=0.002)


def test_a_mesh_whose_weights_allow_no_bound_is_kept_and_named_once(wild):
    answers, log = wild
    for name in ("a vertex without weight", "a negative weight"):
        assert min(answers[name][1]["margins"].values()) >= 16384
    assert log.count("so it is never culled") == 2


def test_the_corpus_stays_inside_boxes_that_stay_tight(tmp_path, corpus):
    answers, _ = run_wild(tmp_path, corpus_files(corpus), count=2)
    assert len(answers) > 25
    ratios = []
    for moments, answer in answers.values():
        assert_inside(answer)
        blends = [
            m for asked, m in zip(moments, answer["moments"], strict=True) if "weights" not in asked
        ]
        own = [
            diagonal(m["culled_by"]) / diagonal(m["vertices"])
            for b in blends
            for m in b.values()
            if diagonal(m["vertices"])
        ]
        ratios += [median(own)] if own else []
    assert median(ratios) <= 1.15


def test_an_fbx_file_gets_its_margins_too(tmp_path):
    project = Project(tmp_path, [ADD_ON])
    (tmp_path / "face.fbx").write_bytes(rigs.fbx_face(1, Z_UP).to_binary())
    project.run_editor()
    moments = [{"weights": dict.fromkeys("12", (weight, weight))} for weight in (-1, 1)]
    (answer,) = project.ask([{"scene": "res://face.fbx", "moments": moments}])
    assert_inside(answer)
    assert answer["margins"] == pytest.approx({"1": 2, "2": 2}, rel=0.01)


def leaping_cube(is_skinned):
    """A cube that two morphs carry 8 m along x together."""
    gltf = Gltf()
    bound = hard_cases.ONE_JOINT if is_skinned else {}
    skin = {"skin": gltf.skin([gltf.node()])} if is_skinned else {}
    return gltf, gltf.show(gltf.primitive(targets=[(4, 0, 0)] * 2, **bound), **skin)


VIEWS = {
    "camera": {"eye": (8, 0, 5), "target": (8, 0, 0)},
    # The camera sees only the wall, and the lamp shines on that through where the cube lands.
    "shadow": {"eye": (8.5, 0, -3), "target": (8, 0, -6), "lamp": (8, 0, 12)},
    "elsewhere": {"eye": (40, 0, 5), "target": (40, 0, 0)},
}


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    """By (whether the add-on is on, whether the cube is skinned, the view)."""
    results = {}
    for has_add_on in (False, True):
        files = tmp_path_factory.mktemp("files")
        project = Project(tmp_path_factory.mktemp("godot"), [ADD_ON] * has_add_on)
        requests = []
        for is_skinned in (False, True):
            gltf, node = leaping_cube(is_skinned)
            scene = project.add(f"cube{is_skinned}", gltf.save(files / "cube.glb"))
            moments = [{"weights": {node: [1, 1]}, "view": view} for view in VIEWS.values()]
            if is_skinned:
                # Both copies are posed once, and the earlier one stays where it is.
                still, leap = (
                    {"transforms": {0: [x, 0, 0, 0, 0, 0, 1, 1, 1, 1]}} for x in (0.1, 30)
                )
                moments.append(leap | {"after": still})
            requests.append({"scene": scene, "moments": moments})
        project.run_editor()
        for is_skinned, answer in zip((False, True), project.ask(requests), strict=True):
            for view, measured in zip([*VIEWS, "second copy"], answer["moments"], strict=False):
                results[has_add_on, is_skinned, view] = measured
    return results


@pytest.mark.parametrize("view", ["camera", "shadow"])
@pytest.mark.parametrize("is_skinned", [False, True])
def test_no_pixel_is_lost_on_the_first_frame_after_a_jump(pictures, is_skinned, view):
    assert pictures[False, is_skinned, view]["differing_pixels"] > 50
    assert pictures[True, is_skinned, view]["differing_pixels"] == 0


@pytest.mark.parametrize("is_skinned", [False, True])
def test_a_mesh_that_is_out_of_view_is_still_culled(pictures, is_skinned):
    assert pictures[True, is_skinned, "camera"]["objects_drawn"] == 1
    assert pictures[True, is_skinned, "elsewhere"]["objects_drawn"] == 0


def test_a_copy_is_not_culled_by_the_pose_of_another(pictures):
    stock, mended = (pictures[each, True, "second copy"]["1"] for each in (False, True))
    assert overshoot(stock) == pytest.approx(29.9)
    assert overshoot(mended) < 0


def test_a_project_with_another_renderer_keeps_sharing_its_meshes(tmp_path):
    (folder := tmp_path / "godot").mkdir()
    project = Project(folder)
    project.configure([ADD_ON], '[rendering]\nrenderer/rendering_method="forward_plus"')
    scene = project.add("face", rigs.face().save(tmp_path / "face.glb"))
    project.run_editor()
    project.configure([ADD_ON])
    (answer,) = project.ask([{"scene": scene, "moments": [{}]}])
    assert (answer["own_meshes"], answer["margins"][FACE] > 0) == (0, True)


def test_settings_take_effect_when_the_menu_item_reimports(tmp_path):
    (folder := tmp_path / "godot").mkdir()
    project = Project(folder, [ADD_ON])
    scenes = [project.add("face", rigs.face().save(tmp_path / "face.glb"))]
    scenes += [project.add("cube", leaping_cube(False)[0].save(tmp_path / "cube.glb"))]

    def margins():
        face, cube = project.ask([{"scene": scene, "moments": [{}]} for scene in scenes])
        return face["margins"][FACE], cube["margins"]["0"]

    project.run_editor()
    assert margins() == pytest.approx((rigs.FACE_TRAVEL, 8), rel=0.002)
    assert "cullproof/import" not in (folder / "project.godot").read_text()

    settings = "lowest_blend_weight=0", "highest_blend_weight=1.25", "extra_bone_scale=2.0"
    project.configure(
        [ADD_ON, HERE / "reimporter"], "[cullproof]\nimport/" + "\nimport/".join(settings)
    )
    project.run_editor("--editor")
    assert margins() == pytest.approx((2.5 * rigs.FACE_TRAVEL, 6), rel=0.002)
