import json
import struct

import numpy as np
import pytest

from app.demos.foxes import fox_levels
from app.sample import sample_model_path

# isort: split
from app.assets.make_character import build_files

DTYPES = {5121: "u1", 5123: "<u2", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Glb:
    """Just enough of a reader to check the file without trusting the project's loader."""

    def __init__(self, data):
        (length,) = struct.unpack_from("<I", data, 12)
        self.text = data[20 : 20 + length]
        self.document = json.loads(self.text)
        self.binary = data[28 + length :]
        self.primitives = [
            p for mesh in self.document.get("meshes", ()) for p in mesh["primitives"]
        ]

    def view(self, index, component_type):
        view = self.document["bufferViews"][index]
        data = self.binary[view["byteOffset"] :][: view["byteLength"]]
        return np.frombuffer(data, DTYPES[component_type])

    def array(self, index):
        accessor = self.document["accessors"][index]
        kind, shape = accessor["componentType"], (accessor["count"], WIDTHS[accessor["type"]])
        if "bufferView" in accessor:
            return self.view(accessor["bufferView"], kind).reshape(shape)
        indices, values = accessor["sparse"]["indices"], accessor["sparse"]["values"]
        rows = self.view(indices["bufferView"], indices["componentType"])
        array = np.zeros(shape, DTYPES[kind])
        array[rows] = self.view(values["bufferView"], kind).reshape(len(rows), -1)
        return array

    def attribute(self, name):
        return np.concatenate([self.array(p["attributes"][name]) for p in self.primitives])

    def tracks(self, name):
        (clip,) = (clip for clip in self.document["animations"] if clip["name"] == name)
        return {
            (self.document["nodes"][c["target"]["node"]]["name"], c["target"]["path"]): self.array(
                clip["samplers"][c["sampler"]]["output"]
            )
            for c in clip["channels"]
        }

    def layout(self):
        """The document without accessor ranges, the only numbers in it that sin and cos touch."""
        return json.loads(
            self.text, object_hook=lambda item: {k: item[k] for k in item.keys() - {"min", "max"}}
        )


@pytest.fixture(scope="module")
def fox():
    return Glb(sample_model_path().read_bytes())


def test_the_committed_files_are_what_the_script_makes():
    for name, contents in build_files().items():
        fresh, kept = Glb(contents), Glb(sample_model_path().with_name(name).read_bytes())
        assert fresh.layout() == kept.layout()
        for index in range(len(kept.document["accessors"])):
            np.testing.assert_allclose(fresh.array(index), kept.array(index), rtol=0, atol=1e-5)


def test_it_is_small_and_stands_on_the_ground(fox):
    positions = fox.attribute("POSITION")
    assert sample_model_path().stat().st_size < 200_000
    assert len(positions) <= 2500
    assert positions[:, 1].min() == pytest.approx(0, abs=1e-6)
    assert positions[:, 1].max() == pytest.approx(1.7)


def test_stated_ranges_are_exact(fox):
    for index, accessor in enumerate(fox.document["accessors"]):
        if "min" in accessor:
            assert accessor["min"] == fox.array(index).min(axis=0).tolist()
            assert accessor["max"] == fox.array(index).max(axis=0).tolist()


def test_normals_and_weights_are_normalised(fox):
    np.testing.assert_allclose(np.linalg.norm(fox.attribute("NORMAL"), axis=1), 1, atol=1e-6)
    assert (fox.attribute("WEIGHTS_0").sum(axis=1) == 255).all()


def test_names_that_demos_rely_on(fox):
    assert [clip["name"] for clip in fox.document["animations"]] == ["idle", "dash", "puff"]
    assert {"root", "hand.L", "hand.R"} <= {node["name"] for node in fox.document["nodes"]}
    assert fox.document["meshes"][0]["extras"]["targetNames"] == ["belly", "cheeks", "tail"]


def test_idle_ends_where_it_starts(fox):
    for keys in fox.tracks("idle").values():
        np.testing.assert_allclose(keys[-1], keys[0], atol=1e-6)


def test_the_root_carries_the_dash_five_metres(fox):
    travel = fox.tracks("dash")["root", "translation"]
    np.testing.assert_allclose(travel[-1] - travel[0], (0, 0, 5), atol=1e-6)


def test_puff_stacks_every_target(fox):
    weights = fox.tracks("puff")["fox", "weights"].reshape(-1, 3)
    assert weights.min(axis=1).max() > 0.95


@pytest.mark.parametrize("weights", [(0, 0, 0), (1, 1, 1)])
def test_each_level_has_under_half_the_triangles_and_much_the_same_shape(weights):
    levels = fox_levels()
    counts = [sum(part.primitive.mesh.indices.size for part in each.parts) for each in levels]
    assert counts[0] > 2 * counts[1] > 4 * counts[2]
    finest, middle, far = (each.pose().with_weights(weights).exact_bounds() for each in levels)
    assert middle.overshoot(finest) < 0.04
    assert far.overshoot(finest) < 0.1


def test_a_planted_foot_stays_put_in_the_walk():
    fox = fox_levels()[0]
    for foot, start in (("foot.L", 0.0), ("foot.R", 0.4)):
        poses = [fox.pose("walk", start + time) for time in np.linspace(0, 0.4, 9)]
        assert np.ptp([pose.node_matrix(foot)[3, :3] for pose in poses], axis=0).max() < 0.005
    assert fox.root_motion("walk", 0, 0.8)[2] == pytest.approx(0.8)
