import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshcore import Material
from tests.support.gltf import TRIANGLE, data_uri, image_bytes

UVS = TRIANGLE[:, :2]


def show(gltf, material, **attributes):
    gltf.show(gltf.primitive(TRIANGLE, material=material, **{"TEXCOORD_0": UVS} | attributes))


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">II", width, height) + image_bytes()[24:29]
    return image_bytes()[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + image_bytes()[33:]


def test_the_default_material_is_white_and_single_sided(gltf, load):
    gltf.show()
    assert load(gltf).parts[0].primitive.material == Material((1, 1, 1), double_sided=False)


def test_colour_alpha_sides_and_unlit(gltf, load):
    options = {"alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": True}
    show(gltf, gltf.material([1, 0, 0, 0.5], extensions={"KHR_materials_unlit": {}}, **options))
    expected = Material((1, 0, 0, 0.5), None, "MASK", 0.25, double_sided=True, unlit=True)
    assert load(gltf).parts[0].primitive.material == expected


def test_specular_glossiness_gives_its_diffuse(gltf, load):
    diffuse = {"diffuseFactor": [0, 1, 0, 1], "diffuseTexture": {"index": 0}}
    gltf.texture(data_uri(image_bytes()))
    show(gltf, gltf.material(extensions={"KHR_materials_pbrSpecularGlossiness": diffuse}))
    material = load(gltf).parts[0].primitive.material
    assert (material.color, material.texture.image) == ((0, 1, 0, 1), image_bytes())


def test_vrm_0_material_properties(gltf, load):
    vrm = {
        "name": "hair",
        "shader": "VRM/UnlitCutout",
        "floatProperties": {"_CullMode": 0},
        "textureProperties": {"_MainTex": gltf.texture(image_bytes())},
    }
    gltf["extensions"] = {"VRM": {"materialProperties": [vrm]}}
    show(gltf, gltf.material(name="hair"))
    material = load(gltf, "avatar.vrm").parts[0].primitive.material
    assert (material.alpha_mode, material.unlit, material.double_sided) == ("MASK", True, True)
    assert material.texture.image == image_bytes()


def test_the_texture_transform_is_baked_into_the_chosen_uv_set(gltf, load):
    transform = {"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 0.25], "texCoord": 1}
    info = {
        "index": gltf.texture(image_bytes()),
        "extensions": {"KHR_texture_transform": transform},
    }
    show(gltf, gltf.material(texture=info), TEXCOORD_0=[9, 9], TEXCOORD_1=UVS)
    uvs = load(gltf).parts[0].primitive.mesh.uvs
    assert_allclose(uvs, [[0, 1], [0, 0.5], [0.25, 1]], atol=1e-7)


def test_one_texture_for_each_image_and_sampler(gltf, load):
    gltf.texture(image_bytes())
    gltf.add("textures", source=0)
    gltf.add("textures", source=0, sampler=gltf.add("samplers", wrapS=33071, magFilter=9728))
    for texture in range(3):
        show(gltf, gltf.material(texture=texture))
    first, second, third = (part.primitive.material.texture for part in load(gltf).parts)
    assert first is second
    assert third.image is first.image
    assert (first.wrap, first.nearest) == (("repeat", "repeat"), False)
    assert (third.wrap, third.nearest) == (("clamp", "repeat"), True)


@pytest.mark.parametrize("is_sound", [True, False])
def test_webp_is_preferred_to_its_fallback(gltf, load, is_sound):
    webp = image_bytes(image_format="WEBP")
    source = gltf.add("images", bufferView=gltf.view(webp if is_sound else b"junk"))
    texture = gltf.texture(image_bytes(), extensions={"EXT_texture_webp": {"source": source}})
    show(gltf, gltf.material(texture=texture))
    image = load(gltf).parts[0].primitive.material.texture.image
    assert image == (webp if is_sound else image_bytes())


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        ("absent.png", "'absent.png': the file does not exist"),
        ("data:image/png;base64,!!", "not valid base64"),
        (b"not an image", "not a readable PNG"),
        (png_header(20_000, 2), "over the limit of 16,384"),
        (png_header(16_000, 16_000), "over the limit of 80,000,000"),
    ],
    ids=["missing", "base64", "junk", "long", "large"],
)
def test_an_unusable_image_is_a_warning(gltf, load, image, cause):
    show(gltf, gltf.material(texture=gltf.texture(image)))
    model = load(gltf)
    assert model.parts[0].primitive.material.texture is None
    (warning,) = model.warnings
    assert "images[0]" in warning
    assert cause in warning


def test_a_texture_without_uvs_is_a_warning(gltf, load):
    gltf.show(gltf.primitive(material=gltf.material(texture=gltf.texture(image_bytes()))))
    model = load(gltf)
    assert model.parts[0].primitive.material.texture is None
    assert "no UVs" in model.warnings[0]


@pytest.mark.parametrize("normalized", [True, False])
def test_integer_colours_are_fractions(gltf, load, normalized):
    show(gltf, None, COLOR_0=gltf.accessor([[65535, 0, 0]] * 3, "u2", normalized=normalized))
    assert load(gltf).parts[0].primitive.mesh.colors[0].tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    "name", ["KHR_materials_sheen", "KHR_texture_basisu", "KHR_lights_punctual", "ACME_materials_x"]
)
def test_a_required_extension_for_appearance_is_a_warning(gltf, load, name):
    gltf.uses(name, required=True)
    gltf.show()
    (warning,) = load(gltf).warnings
    assert name in warning


@pytest.mark.parametrize(
    "name", ["CESIUM_RTC", "ACME_mesh_lightweight", "X_materials_displacement"]
)
def test_any_other_required_extension_is_refused(gltf, refusal, name):
    gltf.uses(name, required=True)
    assert refusal(gltf).startswith(f"extensionsRequired: '{name}'")
