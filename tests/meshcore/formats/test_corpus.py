"""Public models, against boxes that three.js computed."""

import json
from dataclasses import replace
from functools import cache

import numpy as np

from meshcore import Model, load_model
from meshcore.parts.part import Influences
from tests.support.requirements import corpus_name, each_corpus_model

GLTF_SUFFIXES = {".glb", ".gltf", ".vrm"}
loaded = cache(load_model)


def with_four_influences(model):
    """What three.js reads. CREDITS.md explains why this is the one difference to allow for."""

    def cut(part):
        full = part.primitive.influences
        four = Influences.normalized(full.joints[:, :4], full.stored_weights[:, :4])
        return replace(part, primitive=replace(part.primitive, influences=four))

    return Model(model.name, model.nodes, [cut(part) for part in model.parts], model.clips)


def truth_error(model, truth):
    """The farthest that any face is from the reference, as a share of the rest diagonal."""
    pairs = [(model.pose(), truth["rest"])]
    pairs += [(model.pose(c["index"], s["t"]), s) for c in truth["clips"] for s in c["samples"]]
    boxes = [(pose.exact_bounds(), box) for pose, box in pairs]
    worst = max(np.abs([a.min - b["min"], a.max - b["max"]]).max() for a, b in boxes)
    return worst / np.linalg.norm(np.subtract(truth["rest"]["max"], truth["rest"]["min"]))


def poses(model, clip, count):
    return [model.pose(clip, time) for time in np.linspace(0, clip.duration, count)]


def diagonal_ratios(paths):
    """For each skinned clip, the median over time of the culling box's diagonal to the exact."""
    models = [model for model in map(loaded, paths) if any(part.skin for part in model.parts)]
    return [
        np.median([p.bounds().diagonal / p.exact_bounds().diagonal for p in poses(model, clip, 5)])
        for model in models
        for clip in model.clips
    ]


@each_corpus_model(GLTF_SUFFIXES)
def test_exact_bounds_match_the_reference(path, corpus):
    name, model = corpus_name(path), loaded(path)
    truth = json.loads((corpus / "truth" / f"{name}.json").read_text(encoding="utf-8"))
    for clip in truth["clips"]:
        ours = model.clips[clip["index"]]
        assert (ours.name, ours.duration) == (clip["name"], clip["duration"])
    if name == "EightInfluences":
        assert 1e-4 < truth_error(model, truth) <= 0.0044
        model = with_four_influences(model)
    assert truth_error(model, truth) <= 1e-4


@each_corpus_model()
def test_the_bounds_of_each_part_contain_its_vertices(path):
    model = loaded(path)
    assert model.parts
    for pose in [model.pose(), *(pose for clip in model.clips for pose in poses(model, clip, 4))]:
        for part in range(len(model.parts)):
            assert pose.bounds(part).overshoot(pose.exact_bounds(part)) == 0


def test_skinned_bounds_are_tight(corpus):
    paths = [path for path in (corpus / "models").rglob("*") if path.suffix in GLTF_SUFFIXES]
    assert np.median(diagonal_ratios(paths)) <= 1.10


@each_corpus_model()
def test_only_known_faults_are_reported(path):
    unnormalized = {"CesiumMan", "EightInfluences", "RiggedFigure", "RobotExpressive"}
    expected = {"unnormalized-weights"} if corpus_name(path) in unnormalized else set()
    assert {fault.kind for fault in loaded(path).faults} == expected
