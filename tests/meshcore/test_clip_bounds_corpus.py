import json

import numpy as np
import pytest

from meshcore import Bounds, load_model
from tests.support.requirements import corpus_name, each_corpus_model

# As shares of the rest diagonal, where three.js departs from glTF: see the corpus's CREDITS.md.
THREE_JS_DIFFERENCES = {"EightInfluences": 0.0045, "SimpleSkin": 1e-4}


@pytest.mark.slow
@each_corpus_model({".glb", ".gltf", ".vrm"})
def test_the_corpus_is_contained_and_tight(path, corpus):
    name = corpus_name(path)
    truth = json.loads((corpus / "truth" / f"{name}.json").read_text(encoding="utf-8"))
    model = load_model(path)
    difference = THREE_JS_DIFFERENCES.get(name, 0) * model.rest_bounds.diagonal
    for index, box in [(None, truth["rest"]), *((c["index"], c["union"]) for c in truth["clips"])]:
        union, proven = Bounds(**box), model.clip_bounds(index)
        rounding = 5e-7 * np.abs([union.min, union.max]).max()
        assert proven.overshoot(union) <= difference + rounding
        assert proven.within_tolerance
        if union.overshoot(proven) > 0.01 * union.diagonal + difference:
            # The reference's 121 even samples can miss the peak of a fast swing.
            keys = np.unique(np.concatenate([track.times for track in model.clips[index].tracks]))
            for time in np.linspace(keys[:-1], keys[1:], 3, endpoint=False).flat:
                union = union.union(model.pose(index, time).exact_bounds())
            assert union.overshoot(proven) <= 0.01 * union.diagonal
