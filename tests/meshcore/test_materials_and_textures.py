import struct
import zlib
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from meshcore import Material, Texture
from meshcore.parts.material import TEXTURE_SLOTS, textures_of
from tests.support.gltf import image_bytes
from tests.support.read_only import assert_read_only, each_way_to_copy

RGB = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
TEXTURE = Texture.from_array(RGB)


@pytest.mark.parametrize("channels", [3, 4])
def test_an_array_is_copied_to_read_only_rgba(channels):
    source = np.arange(48, dtype=np.uint8).reshape(4, 3, 4)[::-2, :, :channels]
    expected = np.full((2, 3, 4), 255)
    expected[..., :channels] = source
    pixels = Texture.from_array(source).pixels()
    source[:] = 0
    assert_array_equal(pixels, expected)
    assert pixels.flags.c_contiguous
    assert_read_only(pixels)


def test_an_update_replaces_the_pixels_of_every_mapping_and_no_hash():
    texture = Texture.from_array(RGB)
    tiled, before = texture.mapped(scale=(4, 4)), texture.pixels()
    materials = {Material(texture=texture)}
    texture.update(np.zeros((5, 7, 4), np.uint8))
    assert (texture.revision, tiled.revision, tiled.pixels().shape) == (1, 1, (5, 7, 4))
    assert_array_equal(before[..., :3], RGB)
    assert Material(texture=texture) in materials


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [(RGB / 255, "uint8"), (RGB[..., 0], "shape"), (RGB[..., :2], "shape"), (RGB[:0], "shape")],
)
def test_refused_pixels_change_nothing(pixels, cause):
    texture = Texture.from_array(RGB)
    with pytest.raises(ValueError, match=cause):
        texture.update(pixels)
    assert texture.revision == 0
    assert_array_equal(texture.pixels()[..., :3], RGB)


def test_an_image_file_is_decoded_and_never_changes():
    texture = Texture(image_bytes("red", (3, 2)))
    assert_array_equal(texture.pixels(), np.broadcast_to([255, 0, 0, 255], (2, 3, 4)))
    assert_read_only(texture.pixels())
    with pytest.raises(ValueError, match="from_array"):
        texture.update(RGB)


@pytest.mark.parametrize(
    ("bit_depth", "key", "row"),
    [
        (1, [1], "80"),
        (2, [2], "80"),
        (4, [9], "90"),
        (8, [9], "0900"),
        (16, [0x4000], "4000 4001"),
        (8, [1, 2, 3], "010203 000000"),
        (16, [0x8000, 0x4000, 0x2000], "800040002000 000000000000"),
    ],
)
def test_the_colour_key_of_a_png_at_any_bit_depth(bit_depth, key, row):
    chunks = (
        b"IHDR" + struct.pack(">IIBBxxx", 2, 1, bit_depth, len(key) - 1),
        b"tRNS" + struct.pack(f">{len(key)}H", *key),
        b"IDAT" + zlib.compress(bytes.fromhex("00" + row)),
        b"IEND",
    )
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    texture = Texture(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    assert texture.pixels()[0, :, 3].tolist() == [0, 255]


def test_an_undecodable_image_is_white_with_a_warning():
    with pytest.warns(UserWarning, match="cannot be decoded"):
        assert Texture(image_bytes()[:45]).pixels().tolist() == [[[255] * 4]]


def test_a_mapping_scales_then_turns_then_offsets():
    mapped = TEXTURE.mapped(1, offset=(0, 1), rotation=np.pi / 2, scale=(0.5, 0.25))
    assert mapped.uv_set == 1
    moved = np.array([[0, 0, 1], [1, 0, 1], [0, 1, 1]]) @ mapped.uv_transform
    assert_allclose(moved, [[0, 1], [0, 0.5], [0.25, 1]], atol=1e-15)
    with pytest.raises(ValueError, match="uv_set"):
        TEXTURE.mapped(2)


@pytest.mark.parametrize(
    "change",
    [
        {"metallic": 0.5},
        {"roughness": 0.5},
        {"emissive": (0, 0, 4)},
        {"normal_texture": TEXTURE},
        {"occlusion_texture": TEXTURE},
        {"metallic_roughness_texture": TEXTURE},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_material_is_plain_until_it_needs_more_than_its_base_colour(change):
    plain = Material((1, 0, 0), TEXTURE, "BLEND")
    assert plain.is_plain
    assert not replace(plain, **change).is_plain
    assert replace(plain, **change) != plain
    assert replace(plain, unlit=True, **change).is_plain


@pytest.mark.parametrize(
    "change",
    [
        {"metallic": 1.5},
        {"roughness": -0.1},
        {"normal_scale": np.nan},
        {"occlusion_strength": "1"},
        {"emissive": (0, -1, 0)},
        {"emissive": (1, 1)},
        *({slot: RGB} for slot in TEXTURE_SLOTS),
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_bad_field_is_named(change):
    with pytest.raises((ValueError, TypeError), match=f"^{next(iter(change))} must"):
        Material(**change)


def test_equal_materials_hash_alike_however_their_numbers_were_given():
    one = Material([1, 0, 0], metallic=np.array(1), emissive=np.ones(3, np.float32))
    other = Material((1.0, 0.0, 0.0, 1.0), metallic=1.0, emissive=(1, 1, 1))
    assert len({one, other, Material()}) == 2
    with pytest.raises(FrozenInstanceError):
        one.metallic = 0


@each_way_to_copy
def test_a_copied_material_is_read_only_and_has_textures_of_its_own(copied):
    texture = Texture.from_array(RGB, ("clamp", "mirror"), nearest=True)
    texture.update(RGB + 1)
    material = Material(texture=texture, normal_texture=texture.mapped(1), metallic=1)
    hash(material)
    copy = copied(material)
    assert hash(copy) == hash(replace(copy))
    assert list(textures_of(copy)) == ["texture", "normal_texture"]
    assert (copy.metallic, copy.texture.wrap, copy.texture.revision) == (1, texture.wrap, 1)
    assert_array_equal(copy.texture.pixels(), texture.pixels())
    assert_read_only(copy.texture.pixels())
    copy.texture.update(RGB)
    assert (copy.normal_texture.revision, texture.revision) == (2, 1)
