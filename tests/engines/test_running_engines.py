"""The audit's findings and printed fixes, in three.js and Babylon.js themselves."""

import numpy as np
import pytest

from app.sample import sample_model_path
from meshcore import load_model
from meshcore.audit import audit_file
from meshcore.audit.sampling import ACCURACY
from tests.engines import hard_cases
from tests.support.gltf import Gltf
from tests.support.requirements import each_corpus_model

THRESHOLD = 0.01

pytestmark = pytest.mark.slow


def check(engine, path, steps):
    """Assert that the audit and the engine agree on a file, and return the findings."""
    report, model = audit_file(path, engines=[engine.name], threshold=THRESHOLD), load_model(path)
    findings, diagonal = report.findings, report.rest_diagonal
    moments = {(e.clip, e.time) for finding in findings for e in finding.escapes[:3]}
    for index, clip in enumerate(model.clips):
        moments |= {(index, time) for time in np.linspace(0, clip.duration, steps)}
    answer = engine.ask(
        path=str(path),
        clipCount=len(model.clips),
        moments=[(None, 0), *sorted(moment for moment in moments if moment[0] is not None)],
        findings=[
            {"node": f.node, "primitive": f.primitive, "code": f.fix.code}
            | {"clip": f.worst.clip, "time": f.worst.time, "firstDrawn": f.first_drawn_clip}
            for f in findings
        ],
    )

    for finding, proof in zip(findings, answer["proofs"], strict=True):
        assert proof["overshoot"] == pytest.approx(finding.worst.overshoot, abs=1e-3 * diagonal)
        assert (proof["inView"], proof["culled"], proof["culledAfter"]) == (True, True, False)

    found = {f"{finding.node}/{finding.primitive}": finding for finding in findings}
    assert set(answer["before"]) == {f"{p.node}/{p.primitive_index}" for p in model.parts}
    assert answer["lostInCopies"] == []
    for key, before in answer["before"].items():
        reported = found[key].worst.overshoot if key in found else THRESHOLD * diagonal
        worst = max(before, answer["fromFirstFrames"].get(key, 0))
        assert worst <= reported + ACCURACY * diagonal, f"the audit missed an escape of {key}"
        if key not in found:
            assert answer["after"][key] <= max(before, 0), f"another mesh's fix harmed {key}"
        elif None not in found[key].fix.values.values():
            assert answer["after"][key] <= 0, f"the fix does not hold {key}"
    return findings


def test_the_bundled_model_vanishes_until_it_is_fixed(engine):
    assert check(engine, sample_model_path(), steps=60)


@each_corpus_model({".glb", ".gltf", ".vrm"})
def test_the_corpus(engine, path):
    check(engine, path, steps=max(4, 30 // max(len(load_model(path).clips), 1)))


@pytest.mark.parametrize("build", hard_cases.CASES, ids=lambda build: build.__name__)
def test_hard_cases(engine, build, tmp_path):
    gltf = Gltf()
    vanishes_in = build(gltf)
    findings = check(engine, gltf.save(tmp_path / "case.glb"), steps=101)
    assert bool(findings) == (engine.name in vanishes_in)


@pytest.mark.parametrize("seed", range(6))
def test_random_rigs(engine, seed, tmp_path):
    assert check(engine, hard_cases.random_file(seed).save(tmp_path / "rig.glb"), steps=200)


def test_a_fix_finds_its_mesh_after_the_nodes_are_renumbered(engine, tmp_path):
    def export(name, spare_nodes):
        gltf = Gltf()
        for _ in range(spare_nodes):
            gltf.show()
        joint = gltf.node(name="hip")
        body = gltf.show(
            gltf.primitive(**hard_cases.ONE_JOINT), skin=gltf.skin([joint]), name="a b"
        )
        hard_cases.dash(gltf, joint)
        return gltf.save(tmp_path / name), body

    (old_path, _), (new_path, body) = export("old.glb", 0), export("new.glb", 2)
    (finding,) = audit_file(old_path, engines=[engine.name]).findings
    moved = {"node": body, "primitive": 0, "clip": 0, "time": 1, "firstDrawn": None}
    answer = engine.ask(
        path=str(new_path), clipCount=1, moments=[], findings=[moved | {"code": finding.fix.code}]
    )
    assert [(each["culled"], each["culledAfter"]) for each in answer["proofs"]] == [(True, False)]
