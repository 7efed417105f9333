"""The audit's findings, printed fixes and refusals, in Godot itself."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

from app.sample import sample_model_path
from benchmarks.fbx_files import Y_UP, Z_UP
from meshcore import load_model
from meshcore.audit import FileReport, audit_file, inspection
from meshcore.audit.engines import godot
from meshcore.audit.sampling import ACCURACY
from tests.engines import hard_cases
from tests.engines.godot import rigs
from tests.engines.godot.project import Project, corpus_files, diagonal, exact_pose, overshoot
from tests.support.gltf import Gltf

pytestmark = pytest.mark.slow

THRESHOLD = 0.01
SHARED = {case.__name__: partial(rigs.from_hard_case, case) for case in hard_cases.CASES}
# Godot draws nothing whose matrix has no inverse, whatever its bounds.
del SHARED["turned_under_a_scale_that_flattens"]
FILES = rigs.CASES | rigs.RANDOM | SHARED


@dataclass
class Trial:
    report: FileReport
    #: What Godot measured at each (clip, time): as imported, and with the printed fixes.
    before: dict
    after: dict
    #: With the fixes, and with the clips played by the imported AnimationPlayer.
    played: dict


def run_trials(folder, paths, steps):
    """Each file's trial, or only its report if Godot would not import it."""
    project, requests, reports, times = Project(folder), [], {}, {}
    for number, (name, path) in enumerate(paths.items()):
        model = load_model(path)
        report = reports[name] = audit_file(path, engines=["godot"], threshold=THRESHOLD)
        moments = {(e.clip, e.time) for finding in report.findings for e in finding.escapes[:3]}
        for index, clip in enumerate(model.clips[:3]):
            moments |= {(index, time) for time in np.linspace(0, clip.duration, steps).tolist()}
        times[name] = [(None, 0.0), *sorted(each for each in moments if each[0] is not None)]
        scene = project.add(f"model{number}", path)
        exact = [exact_pose(model, *moment) for moment in times[name]]
        played = [{} if clip is None else {"clips": [(clip, time)]} for clip, time in times[name]]
        fixes = {finding.node: finding.fix.code for finding in report.findings}
        requests += [
            {"scene": scene, "moments": exact, "unshared": True},
            {"scene": scene, "moments": exact if fixes else [], "fixes": fixes},
            {"scene": scene, "moments": played if fixes else [], "fixes": fixes},
        ]
    project.run_editor()
    answers, trials = iter(project.ask(requests)), {}
    for name, report in reports.items():
        own = [next(answers) for _ in range(3)]
        measured = [each and dict(zip(times[name], each["moments"], strict=False)) for each in own]
        trials[name] = Trial(report, *measured)
    return trials


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    paths = {
        name: build().save(folder / f"{n}.glb") for n, (name, build) in enumerate(FILES.items())
    }
    for extension in sorted(godot.Godot.refused_extensions):
        gltf = Gltf()
        gltf.show()
        gltf.uses(extension, required=True)
        paths[extension] = gltf.save(folder / f"{extension}.glb")
    return run_trials(tmp_path_factory.mktemp("godot"), paths | {"fox": sample_model_path()}, 9)


def check(trial):
    """Assert that the audit and the engine agree on a file."""
    report, size = trial.report, trial.report.rest_diagonal
    assert (trial.before is None) == bool(report.refusals)
    worst_of_node = {str(finding.node): finding.worst for finding in reversed(report.findings)}
    for node, worst in worst_of_node.items() if trial.before else ():
        measured = overshoot(trial.before[worst.clip, worst.time][node])
        assert measured == pytest.approx(worst.overshoot, abs=1e-3 * size)
        for meshes in (*trial.after.values(), *trial.played.values()):
            assert overshoot(meshes[node]) <= 0, f"the fix does not hold node {node}"
    for meshes in (trial.before or {}).values():
        for node, measured in meshes.items():
            reported = worst_of_node[node].overshoot if node in worst_of_node else THRESHOLD * size
            assert overshoot(measured) <= reported + ACCURACY * size, f"missed an escape of {node}"


@pytest.mark.parametrize("name", [*FILES, "fox"])
def test_the_audit_agrees_with_godot(trials, name):
    check(trials[name])
    assert trials[name].report.findings or name not in rigs.CASES


def test_most_random_rigs_have_a_finding_to_agree_on(trials):
    assert sum(bool(trials[name].report.findings) for name in rigs.RANDOM) > 0.8 * len(rigs.RANDOM)


@pytest.mark.parametrize("name", list(rigs.CASES)[:4])
def test_a_faces_fix_is_no_larger_than_its_movement_in_any_unit(trials, name):
    (finding,) = trials[name].report.findings
    assert finding.worst.overshoot == pytest.approx(rigs.FACE_TRAVEL, rel=1e-3)
    for meshes in trials[name].after.values():
        assert diagonal(meshes[str(finding.node)]["culled_by"]) < 0.6


@pytest.mark.parametrize("extension", sorted(godot.Godot.refused_extensions))
def test_godot_refuses_the_files_that_the_audit_says(trials, extension):
    (refusal,) = trials[extension].report.refusals
    assert extension in refusal.reason
    assert trials[extension].before is None


def test_the_corpus(tmp_path, corpus):
    found = run_trials(tmp_path, corpus_files(corpus), steps=3)
    for path, trial in found.items():
        # Godot refuses its triangle fan, which the audit does not foresee.
        if not path.endswith("MeshPrimitiveModes.gltf"):
            check(trial)
    assert sum(trial.before is not None for trial in found.values()) > 25


def test_fbx_files_in_any_unit_and_axes(tmp_path):
    pytest.importorskip("ufbx", reason="FBX needs the formats extra")
    project, requests, worst = Project(tmp_path), [], []
    for index, options in enumerate([(1, Y_UP), (100, Y_UP), (2.54, Z_UP)]):
        (path := tmp_path / f"face{index}.fbx").write_bytes(rigs.fbx_face(*options).to_binary())
        found = {f.name[1]: f for f in audit_file(path, engines=["godot"]).findings}
        assert set(found) == {"1", "2"}
        worst.append({node: finding.worst for node, finding in found.items()})
        moments = [{"clips": [(0, time)]} for time in (found["1"].worst.time, 1, 0.5, 0)]
        request = {"scene": f"res://{path.name}", "moments": moments}
        requests += [request, request | {"fixes": {n: f.fix.code for n, f in found.items()}}]
    project.run_editor()
    answers = project.ask(requests)
    for reported, before, after in zip(worst, answers[::2], answers[1::2], strict=True):
        for node, moment in (("1", 0), ("2", 1)):
            measured = overshoot(before["moments"][moment][node])
            assert measured == pytest.approx(reported[node].overshoot, rel=0.01)
            assert all(overshoot(meshes[node]) < 0 for meshes in after["moments"])
            assert diagonal(after["moments"][0][node]["culled_by"]) < 20


def test_a_fix_leaves_room_for_weights_in_16_bits(tmp_path, monkeypatch):
    """Seven equal weights lose 1 / 65535 in all, which 1 km from the origin is 15 mm."""
    gltf, sevenths = Gltf(), np.array([1, 1, 1, 1, 1, 1, 1, 0]) / 7
    sets = {"WEIGHTS_0": sevenths[:4], "WEIGHTS_1": sevenths[4:]}
    sets |= {"JOINTS_0": [0] * 4, "JOINTS_1": [0] * 4}
    joint = gltf.node(translation=[1000, 0, 0])
    cube = gltf.show(gltf.primitive(targets=[(0, 1, 0)], **sets), skin=gltf.skin([joint]))
    gltf.animation("lift", (cube, "weights", [0, 1], [0, 1]))
    path = gltf.save(tmp_path / "far.glb")

    codes = []
    for pad in (godot.GODOT_WEIGHT_ROUNDING, 0.0):
        monkeypatch.setattr(godot, "GODOT_WEIGHT_ROUNDING", pad)
        codes += [
            inspection.audit_model(load_model(path), "", ["godot"], 0.01).findings[0].fix.code
        ]
    (tmp_path / "godot").mkdir()
    project = Project(tmp_path / "godot")
    scene = project.add("far", path)
    project.run_editor()
    answers = project.ask([{"scene": scene, "moments": [{}], "fixes": {cube: c}} for c in codes])
    padded, bare = (overshoot(answer["moments"][0][str(cube)]) for answer in answers)
    assert padded < 0 < bare
