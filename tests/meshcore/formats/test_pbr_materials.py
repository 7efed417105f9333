import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshcore.parts.material import TEXTURE_SLOTS, textures_of
from tests.support.gltf import TRIANGLE, image_bytes

UV_SETS = {f"TEXCOORD_{n}": TRIANGLE[:, :2] * (n + 1) + 0.1 * n for n in range(3)}


def loaded(gltf, load, attributes=UV_SETS, **entry):
    gltf.show(gltf.primitive(TRIANGLE, material=gltf.add("materials", **entry), **attributes))
    model = load(gltf)
    return model.parts[0].primitive, model.warnings


def with_infos(base, metal, normal, occlusion, emissive):
    return {
        "pbrMetallicRoughness": {"baseColorTexture": base, "metallicRoughnessTexture": metal},
        "normalTexture": normal,
        "occlusionTexture": occlusion,
        "emissiveTexture": emissive,
    }


def by_the_specification(uvs, offset=(0, 0), rotation=0, scale=(1, 1)):
    cos, sin = np.cos(rotation), np.sin(rotation)
    scaled = [(u * scale[0], v * scale[1]) for u, v in uvs]
    return [(cos * u + sin * v + offset[0], cos * v - sin * u + offset[1]) for u, v in scaled]


def test_factors_and_their_defaults(gltf, load):
    primitive, _ = loaded(
        gltf,
        load,
        pbrMetallicRoughness={"roughnessFactor": 0.25},
        emissiveFactor=[1, 0.5, 0],
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 8}},
    )
    material = primitive.material
    assert (material.metallic, material.roughness, material.emissive) == (1, 0.25, (8, 4, 0))
    assert primitive.mesh.uvs1 is None


def test_each_texture_has_its_own_image_and_sampler(gltf, load):
    images = [image_bytes(color) for color in ("red", "green", "blue", "white", "black")]
    sampler = gltf.add("samplers", wrapT=33648, minFilter=9729)
    infos = [{"index": gltf.texture(image)} for image in images]
    infos[2] = {"index": gltf.texture(images[2], sampler=sampler), "scale": -2}
    infos[3]["strength"] = 0.5
    primitive, warnings = loaded(gltf, load, **with_infos(*infos))
    material = primitive.material
    assert [texture.image for texture in textures_of(material).values()] == images
    assert (material.normal_scale, material.occlusion_strength, warnings) == (-2, 0.5, ())
    assert (material.normal_texture.wrap[1], material.normal_texture.mipmaps) == ("mirror", False)
    assert (material.texture.wrap[1], material.texture.mipmaps) == ("repeat", True)


@pytest.mark.parametrize("seed", range(12))
def test_each_texture_is_sampled_where_the_file_says(gltf, load, seed):
    rng, index = np.random.default_rng(seed), gltf.texture(image_bytes())
    sets = rng.choice(rng.permutation(3)[:2], 5).tolist()
    transforms = [
        {"offset": rng.normal(size=2), "rotation": rng.normal(), "scale": rng.uniform(0.3, 3, 2)}
        if rng.random() < 0.7
        else {}
        for _ in sets
    ]
    infos = [
        {"index": index, "texCoord": uv_set, "extensions": {"KHR_texture_transform": transform}}
        for uv_set, transform in zip(sets, transforms, strict=True)
    ]
    primitive, warnings = loaded(gltf, load, **with_infos(*infos))
    assert not warnings
    for slot, uv_set, transform in zip(TEXTURE_SLOTS, sets, transforms, strict=True):
        texture = getattr(primitive.material, slot)
        uvs = (primitive.mesh.uvs, primitive.mesh.uvs1)[texture.uv_set]
        expected = by_the_specification(UV_SETS[f"TEXCOORD_{uv_set}"], **transform)
        assert_allclose(np.c_[uvs, np.ones(3)] @ texture.uv_transform, expected, atol=1e-5)


def test_a_base_transform_that_cannot_be_undone_leaves_the_others_their_own_uvs(gltf, load):
    plain = {"index": gltf.texture(image_bytes())}
    flat = plain | {"extensions": {"KHR_texture_transform": {"scale": [0, 0]}}}
    primitive, _ = loaded(gltf, load, **with_infos(flat, None, plain, None, None))
    assert primitive.material.normal_texture.uv_set == 1
    assert_allclose(primitive.mesh.uvs1, UV_SETS["TEXCOORD_0"])


@pytest.mark.parametrize("steps", [4095, 65535, 10 * 65535])
def test_quantised_uvs_leave_room_for_a_second_set(gltf, load, steps):
    plain = {"index": gltf.texture(image_bytes())}
    base, tiled = (
        plain | {"extensions": {"KHR_texture_transform": {"scale": [n / steps] * 2}}}
        for n in (1, 4)
    )
    uvs = {**UV_SETS, "TEXCOORD_0": TRIANGLE[:, :2] * steps}
    entry = with_infos(base, None, tiled, plain | {"texCoord": 1}, None)
    primitive, warnings = loaded(gltf, load, uvs, **entry)
    assert (warnings, primitive.material.occlusion_texture.uv_set) == ((), 1)
    sampled = np.c_[primitive.mesh.uvs, np.ones(3)] @ primitive.material.normal_texture.uv_transform
    assert_allclose(sampled, 4 * TRIANGLE[:, :2], atol=1e-5)


def test_a_third_uv_set_is_a_warning(gltf, load):
    infos = [{"index": gltf.texture(image_bytes()), "texCoord": n} for n in range(3)]
    primitive, (warning,) = loaded(gltf, load, **with_infos(*infos, None, None))
    assert list(textures_of(primitive.material)) == ["texture", "metallic_roughness_texture"]
    assert "more than two UV sets" in warning


@pytest.mark.parametrize("second", [{}, {"TEXCOORD_1": [0.5]}], ids=["absent", "SCALAR"])
def test_an_unusable_second_uv_set_costs_only_its_texture(gltf, load, second):
    infos = [{"index": gltf.texture(image_bytes()), "texCoord": n} for n in range(2)]
    attributes = {"TEXCOORD_0": UV_SETS["TEXCOORD_0"]} | second
    entry = with_infos(infos[0], None, None, infos[1], None)
    primitive, warnings = loaded(gltf, load, attributes, **entry)
    assert list(textures_of(primitive.material)) == ["texture"]
    assert "occlusion texture is left out" in warnings[-1]


def test_a_lost_texture_leaves_the_surface_neither_glowing_nor_metal(gltf, load):
    info = {"index": gltf.texture("absent.png")}
    entry = with_infos(None, info, None, None, info)
    primitive, warnings = loaded(gltf, load, emissiveFactor=[1, 1, 1], **entry)
    assert primitive.material.is_plain
    assert "absent.png" in warnings[0]


@pytest.mark.parametrize(
    ("entry", "name"),
    [
        ({"pbrMetallicRoughness": {"metallicFactor": "high"}}, "metallicFactor"),
        ({"emissiveFactor": [1]}, "emissiveFactor"),
        ({"normalTexture": 3}, "normalTexture"),
        ({"extensions": {"KHR_materials_emissive_strength": 5}}, "emissive_strength"),
    ],
)
def test_nonsense_in_the_shading_is_a_warning(gltf, load, entry, name):
    _, (warning,) = loaded(gltf, load, name="skin", **entry)
    assert f"{name} of the material 'skin' is ignored" in warning


def test_specular_glossiness_is_not_metal(gltf, load):
    extensions = {"KHR_materials_pbrSpecularGlossiness": {"glossinessFactor": 0.75}}
    material = loaded(gltf, load, extensions=extensions)[0].material
    assert (material.metallic, material.roughness) == (0, 0.25)


def test_emissive_strength_may_be_required(gltf, load):
    gltf.uses("KHR_materials_emissive_strength", required=True)
    assert loaded(gltf, load)[1] == ()
