"""A glTF file as people really save it gives the same result as a clean one."""

import json
import re

import pytest

from tests.meshcore.formats.samples import fingerprint, rich_gltf
from tests.support.gltf import glb


def renamed(text, encoding):
    return text.replace("hip", "höfte").encode(encoding)


SPELLINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: renamed(text, "utf-16"),
    "windows-1252": lambda text: renamed(text, "cp1252"),
    "crlf": lambda text: "\r\n" + text.replace("\n", "\r\n"),
    "floats for integers": lambda text: re.sub(r"(?<= )(\d+)(?=,?\n)", r"\1.0", text),
    "number for version": lambda text: text.replace('"2.0"', "2"),
    "unset properties": lambda text: text.replace(
        '"name": "hip"', '"name": 5, "mesh": null, "matrix": [], "extensions": []'
    ),
    "unknown extensions": lambda text: text.replace(
        '"name": "hip"', '"extensions": {"ACME_bones": {"x": [1]}}, "extras": "]]]"'
    ),
    "unpadded base64": lambda text: re.sub('=+"', '"', text),
    "zero stride": lambda text: text.replace('"byteOffset"', '"byteStride": 0, "byteOffset"'),
}


@pytest.fixture
def clean(load):
    model = load(rich_gltf())
    assert (model.warnings, model.faults) == ((), ())
    return fingerprint(model)


@pytest.mark.parametrize("respell", SPELLINGS.values(), ids=SPELLINGS)
def test_spellings_of_the_json(load, clean, respell):
    assert fingerprint(load(respell(rich_gltf().to_gltf().decode()), "a.gltf")) == clean


@pytest.mark.parametrize("name", ["A.GLB", "a.obj", "a.stl", "bare", "模型 ❤/my model.gltf"])
def test_the_name_does_not_matter(load, clean, name):
    for content in (rich_gltf().to_glb(), rich_gltf().to_gltf()):
        assert fingerprint(load(content, name)) == clean


def test_a_glb_padded_with_zeros(load, clean):
    gltf = rich_gltf()
    text = json.dumps(gltf.document()).encode() + bytes(3)
    assert fingerprint(load(glb(text + bytes(-len(text) % 4), gltf.binary) + bytes(9))) == clean


def test_empty_nodes_meshes_and_clips(load, clean):
    gltf = rich_gltf()
    gltf.node()
    gltf.node(mesh=gltf.add("meshes", primitives=[]))
    gltf.show(gltf.primitive(gltf.add("accessors", componentType=5126, count=0, type="VEC3")))
    gltf.animation("nothing")
    model = load(gltf)
    assert fingerprint(model)[0] == clean[0]
    assert model.clips[-1].duration == 0
    assert model.pose("nothing").exact_bounds() == model.rest_bounds


def test_a_file_with_nothing_to_draw(gltf, load):
    model = load(gltf)
    assert model.pose().bounds().is_empty
    assert model.warnings == ("The scene has nothing to draw.",)
