"""Seeded damage. Whatever is not refused must pose and be bounded, with no NumPy warning."""

import copy
import json
import random
import re
import struct

import numpy as np
import pytest

from meshcore import ModelError
from tests.meshcore.formats import samples
from tests.support.gltf import glb

VALUES = [
    *(-1, 0, 1, 2, 3, 4, 5, 12, 255, 5120, 5121, 5123, 5125, 5126, 2**31, 2**53, 10**30),
    *(0.5, -0.0, 1e-320, 1e-160, 1e-30, 1e15, -1e29, 1e39, 1e300),
    *(None, True, "", "x", "inf", "SCALAR", "VEC4", "MAT4", "MAT3", "weights", "CUBICSPLINE"),
    *([], [0], [0, 0, 0], [0, 0, 0, 0], [[]], {}, {"POSITION": 0}),
]
FLOATS = [0, -1, 1e-45, 1e-30, 1e12, -1e25, 3e38, float("inf"), float("nan")]
WORDS = [b"", b"0", b"-1", b"9", b"1e39", b"nan", b"4000000000", b"x", b"/", b"\n", b"list", b"\\"]


def slots(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from slots(tree[key])


def mutated_json(gltf, rng):
    document = gltf.document()
    for _ in range(rng.choice([1, 1, 2, 3])):
        everywhere = list(slots(document))
        owner, key = rng.choice(everywhere)
        other, other_key = rng.choice(everywhere)
        if rng.random() < 0.2:
            del owner[key]
        else:
            owner[key] = copy.deepcopy(rng.choice([other[other_key], *rng.sample(VALUES, 4)]))
    return glb(json.dumps(document).encode(), gltf.binary)


def mutated_floats(gltf, rng):
    binary = bytearray(gltf.binary)
    for _ in range(rng.randint(1, 3)):
        struct.pack_into("<f", binary, 4 * rng.randrange(len(binary) // 4), rng.choice(FLOATS))
    return glb(gltf.document(), binary)


def mutated_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 2)):
        data[rng.randrange(len(data))] = rng.choice([rng.randrange(256), *b"0129\xff"])
    return bytes(data)


def mutated_words(data, rng):
    lines = [line.split(b" ") for line in data.split(b"\n")]
    words = rng.choice(lines)
    words[rng.randrange(len(words))] = rng.choice(WORDS)
    return b"\n".join(b" ".join(words) for words in lines)


def mutated_numbers(data, rng):
    number = rng.choice(list(re.finditer(rb"-?\d+(\.\d+)?", data)))
    return data[: number.start()] + rng.choice(WORDS) + data[number.end() :]


ODD_OBJ = (
    "".join(f"v {x} {y} 0 1 0 0\n" for x, y in samples.ELL)
    + "vt 0 1\nvn 0 0 1\ng a\nf 1/1 2/1 3/1 \\\n4/1 5/1 6/1 # L\n"
    + " f -1//1 -2//1 -3//1\nl 1 2 3\np 4\n"
).encode()

CASES = {
    "json": (mutated_json, samples.rich_gltf(), 800),
    "draco json": (mutated_json, samples.draco_gltf(), 200),
    "meshopt json": (mutated_json, samples.meshopt_gltf(), 200),
    "floats": (mutated_floats, samples.rich_gltf(), 200),
    "glb bytes": (mutated_bytes, samples.rich_gltf().to_glb(), 400),
    "obj": (mutated_words, samples.OBJ.encode(), 200),
    "ascii ply": (mutated_words, samples.ply("ascii"), 200),
    "ply": (mutated_bytes, samples.ply("binary_little_endian"), 200),
    "triangle ply": (mutated_bytes, samples.ply("binary_big_endian", faces=[[0, 1, 2]] * 4), 200),
    "ascii stl": (mutated_words, samples.ASCII_STL.encode(), 100),
    "odd obj": (mutated_bytes, ODD_OBJ, 300),
    "odd ascii ply": (mutated_words, samples.odd_ply("ascii"), 300),
    "odd ply": (mutated_bytes, samples.odd_ply("binary_little_endian"), 300),
    "ascii stl bytes": (mutated_bytes, samples.ASCII_STL.encode(), 200),
    "fbx": (mutated_bytes, samples.rich_fbx().to_binary(compress=False), 150),
    "ascii fbx": (mutated_numbers, samples.rich_fbx().to_ascii(), 150),
    "stl": (mutated_bytes, samples.binary_stl(b"COLOR=abcd"), 100),
}


def check_poses(model):
    moments = [(clip, share * clip.duration) for clip in model.clips for share in (0, 0.3, 1)]
    for pose in (model.pose(clip, time) for clip, time in [(None, 0), *moments]):
        for part in range(len(model.parts)):
            box = pose.bounds(part)
            assert np.isfinite([box.min, box.max]).all()
            assert box.overshoot(pose.exact_bounds(part)) == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("mutate", "original", "count"),
    [
        pytest.param(*case, id=name, marks=[pytest.mark.slow] * ("fbx" in name))
        for name, case in CASES.items()
    ],
)
def test_a_damaged_file_is_refused_or_usable(load, mutate, original, count):
    refused = 0
    for seed in range(count):
        try:
            try:
                model = load(mutate(original, random.Random(seed)))
            except ModelError:
                refused += 1
            else:
                check_poses(model)
        except Exception as failure:
            failure.add_note(f"with seed {seed}")
            raise
    assert 0 < refused < count
