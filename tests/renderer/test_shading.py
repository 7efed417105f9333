"""The user's own GLSL: `Shading`, and what a `Displacement` may read."""

import gc
import pickle
import re
from importlib.resources import files

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from meshcore import DynamicMesh, Material, compose
from meshcore.mesh.attributes import _GLSL
from renderer import Camera, Displacement, Scene, ShaderError, Shading, Sun
from renderer.scene.glsl import ShaderText
from tests.renderer.test_soak import count_gl_objects
from tests.support.gl import headless, painted
from tests.support.rigs import cube_mesh
from tests.support.shading import (
    FRONT,
    SQUARE,
    displacement,
    drawn,
    drawn_into,
    flat,
    light,
    scene_of,
    shading,
    square,
    texels,
)

WHITE = flat(1, 1, 1)


@pytest.mark.parametrize("sun", [None, Sun((-1, -1, -3))], ids=["studio", "sun"])
def test_a_surface_that_is_set_in_glsl_is_lit_as_the_same_material_is(gl, sun):
    material = Material((0.9, 0.4, 0.1), metallic=0.7, roughness=0.4, emissive=(0, 0, 0.2))
    same = shading(
        "s.color = vec3(0.9, 0.4, 0.1); s.metallic = 0.7; s.roughness = 0.4; s.emissive.b = 0.2;"
        "s.normal = vec3(0, 1, 4);"
    )
    expected = light(gl, square(normals=[(0, 1, 4)] * 4), material, sun=sun)
    assert_allclose(light(gl, square(), sun=sun, shading=same), expected, 1e-4)


def test_an_empty_function_changes_nothing_on_a_posed_crowd(gl, character):
    scene = Scene()
    crowd = scene.add_many(character, compose([(-1, -1, 0), (1, -1, 0)]))
    crowd.set_pose([0, 2], [1, 0.7])
    before = drawn(gl, scene)
    crowd.shading = shading("")
    assert_allclose(drawn(gl, scene), before, atol=1)
    assert gl.draw(scene, FRONT).draw_calls == len(character.parts)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("s.position - vec3(100, 0, 0)", (1.0125, 1, 3)),
        ("s.to_camera", (0, 0, 1)),
        ("vec3(s.uv, s.uv1.x)", (0.7531, 0.25, 0.25)),
        ("vec3(s.is_front, s.alpha, s.roughness)", (1, 0.5, 0.75)),
    ],
)
def test_what_a_function_can_read(gl, value, expected):
    material, camera = flat(1, 1, 1, 0.5, roughness=0.75), Camera.orthographic
    scene = scene_of(square(uvs1=[(0.25, 0)] * 4), material, compose((100, 0, 3)))
    next(iter(scene)).shading = shading(f"s.color = {value};")
    picture = drawn_into(gl, scene, camera((100, 0, 50), (100, 0, 0), 4, 1))
    assert_allclose(picture[22, 120], expected, atol=1e-3)


def test_uniforms_stay_editable_and_each_shading_keeps_its_own(gl):
    scene, mesh = Scene(), square()
    for x in (-2, 2):
        each = shading("s.color = color;", "uniform vec3 color;", {"color": (1, 0, 0)})
        scene.add(mesh, compose((x, 0, 0)), material=WHITE).shading = each
    gl.draw(scene, FRONT)
    each.uniforms["color"] = (0, 0, 1)
    assert drawn(gl, scene)[45, (40, 120), :3].tolist() == [[255, 0, 0], [0, 0, 255]]


def test_a_shading_and_a_displacement_may_use_the_same_names(gl):
    common = "struct Pair { float x; }; float half_of(float v) { return v / 2; }\n"
    moving = displacement("vec3(half_of(x), 0, 0)", common + "uniform float x;", {"x": 2})
    body = "s.color = vec3(x.x, half_of(Pair(x.y).x), 0);"
    coloring = shading(body, common + "uniform vec2 x;", {"x": (0.25, 1)})
    picture = drawn_into(gl, scene_of(square(), WHITE, displacement=moving, shading=coloring))
    assert picture[45, (35, 45)].tolist() == [[0, 0, 0], [0.25, 0.5, 0]]


def test_textures_are_data_unless_named_as_srgb_and_follow_updates(gl):
    image, theirs = texels([(128, 0, 0)]), gl.ctx.texture((1, 1), 1, bytes([51]))
    reads = shading(
        "s.color = vec3(texture(data, s.uv).r, texture(paint, s.uv).r, texture(own, s.uv).r);",
        "uniform sampler2D data, paint, own;",
        {"data": image, "paint": image, "own": theirs},
        srgb_textures=["paint"],
    )
    assert_allclose(light(gl, square(), WHITE, shading=reads), (0.502, 0.216, 0.2), atol=2e-3)
    image.update(np.full((1, 1, 3), 255, np.uint8))
    assert_allclose(light(gl, square(), WHITE, shading=reads), (1, 1, 0.2), atol=2e-3)
    theirs.release()
    with pytest.raises(ShaderError, match="'own' is a texture that is released"):
        gl.draw(scene_of(square(), shading=reads), FRONT)


@pytest.mark.parametrize("copies", [1, 2], ids=["joined", "instanced"])
def test_attributes_are_interpolated_unless_flat_and_follow_updates(gl, copies):
    mesh = square(attributes={"wet": [0, 1, 1, 0], "kind": [(0, 0), (0, 0), (0, 0.5), (0, 0.5)]})
    declarations = "in float wet; /* in float dry; */ flat in vec2 kind;\nin vec3 vertices;"
    scene = Scene()
    crowd = scene.add_many(mesh, [np.eye(4)] * copies, material=WHITE)
    crowd.shading = shading("s.color = vec3(wet, kind.y, vertices.x);", declarations)
    assert_allclose(drawn_into(gl, scene)[45, 120], (0.75, 0.5, 1), atol=0.02)
    mesh.update_attributes(attributes={"wet": [0.1] * 4})
    assert_allclose(drawn_into(gl, scene)[45, 120], (0.1, 0.5, 1), atol=0.02)


@pytest.mark.parametrize(("topology", "ends"), [("lines", (-1, 1)), ("points", (0, 9))])
def test_lines_and_points_are_shaded_too(gl, topology, ends):
    heat = {"heat": np.add(ends, 1) / 2}
    mesh = DynamicMesh([(x, 0, 0) for x in ends], topology=topology, attributes=heat)
    glow = shading("s.color = vec3(heat, 1, 0);", "in float heat;")
    assert_allclose(light(gl, mesh, shading=glow), (0.5, 1, 0), atol=0.02)


def test_a_displacement_reads_textures_and_attributes(gl):
    moving = displacement(
        "vec3(sway, 0, texture(heights, 0.25 + uvs / 2).r)",
        "uniform sampler2D heights; in vec2 uvs; in float sway;",
        {"heights": texels([(51, 0, 0), (102, 0, 0)])},
    )
    thing = Scene().add(square(attributes={"sway": [0, 0, 0.5, 0.5]}))
    thing.displacement = moving
    thing.shading = shading("s.color.r = sway;", "in float sway;")
    offsets = [(0, 0, 0.2), (0, 0, 0.4), (0.5, 0, 0.4), (0.5, 0, 0.2)]
    assert_allclose(gl.read_vertices(thing) - SQUARE, offsets, atol=1e-6)


HOLE = "length(s.position.xy) < 1.0"
PASTED = "#define JOIN(a, b) a##b"
each_hole = pytest.mark.parametrize(
    ("alpha_mode", "cutter"),
    [
        ("OPAQUE", shading(f"if ({HOLE}) discard;")),
        ("OPAQUE", shading(f"if ({HOLE}) JOIN(dis, card);", PASTED)),
        ("OPAQUE", shading(f"if ({HOLE} && s.occlusion < 0.5 && s.metallic > 0.5) discard;")),
        ("MASK", shading(f"if ({HOLE}) s.alpha = 0.4;")),
        ("BLEND", shading(f"if ({HOLE}) s.alpha = 0.0;")),
    ],
    ids=["discard", "pasted discard", "by the material", "mask", "blend"],
)


def wall_with_hole(alpha_mode, cutter):
    material = Material(alpha_mode=alpha_mode, metallic=1, occlusion_texture=texels([(0, 0, 0)]))
    scene = scene_of(square(), material, compose((0, 0, 2), scale=[2] * 3), shading=cutter)
    return scene, next(iter(scene))


@each_hole
def test_a_hole_is_cut_in_the_picture_the_ids_and_the_depth(gl, alpha_mode, cutter):
    scene, wall = wall_with_hole(alpha_mode, cutter)
    assert painted(gl, scene, FRONT)[45, (10, 80)].tolist() == [True, False]
    assert gl.coverage(scene, FRONT, wall)[45, (10, 80)].tolist() == [True, False]
    depth = gl.ctx.depth_texture(gl.size)
    framebuffer = gl.ctx.framebuffer(depth_attachment=depth)
    framebuffer.clear()
    gl.draw(scene, FRONT, into=framebuffer)
    is_written = np.frombuffer(depth.read(), "f4").reshape(90, 160)[45, (10, 80)] < 1
    assert is_written.tolist() == [alpha_mode != "BLEND", False]
    framebuffer.release()
    depth.release()


@each_hole
def test_sunlight_falls_through_a_hole(gl, alpha_mode, cutter):
    scene, _ = wall_with_hole(alpha_mode, cutter)
    scene.add(square())
    scene.sun = Sun((0, 0, -1), sky=(0, 0, 0), ground=(0, 0, 0), shadow_distance=5)
    between = Camera.orthographic((0.1, 0, 1), (0.1, 0, 0), 4, 1)
    shaded, lit = drawn_into(gl, scene, between)[45, (10, 80), 0]
    assert (shaded, lit > 0.7) == (0, True)


@each_hole
def test_what_is_seen_through_a_hole_is_not_occluded(gl, alpha_mode, cutter):
    scene, _ = wall_with_hole(alpha_mode, cutter)
    scene.add(cube_mesh())
    assert_array_equal(drawn(gl, scene, occlusion=True), drawn(gl, scene, cull=False))


@each_hole
def test_a_click_goes_through_a_hole(gl, alpha_mode, cutter):
    scene, wall = wall_with_hole(alpha_mode, cutter)
    behind = scene.add(cube_mesh())
    assert [gl.pick(scene, FRONT, x, 45).thing for x in (10, 80)] == [wall, behind]


def test_a_shading_that_cuts_no_holes_still_occludes(gl):
    scene, _ = wall_with_hole("OPAQUE", shading("s.alpha = 0.0; // never a discard\n"))
    scene.add(cube_mesh())
    assert gl.draw(scene, FRONT, occlusion=True).occluded == 1


@pytest.mark.parametrize(
    ("glsl", "message"),
    [
        ("void main() {}", "must define"),
        ("void surface(inout Surface s) { gl_FragDepth = 0.0; }", "cannot write gl_FragDepth"),
        ("\nout vec4 extra; // surface", "line 2: .* the output 'extra'"),
        ("\n\nin int kind; // surface", "line 3: the attribute 'kind' must be one float"),
        ("in float weights[2]; // surface", "line 1: the attribute 'weights'"),
    ],
)
def test_what_a_shading_may_not_do_is_refused_at_once(glsl, message):
    with pytest.raises(ValueError, match=message):
        Shading(glsl)


def test_a_refused_setting_changes_nothing():
    thing = Scene().add(square())
    with pytest.raises(TypeError, match="must be a Shading or None, not str"):
        thing.shading = "void surface(inout Surface s) {}"
    with pytest.raises(ValueError, match="srgb_textures names 'pant'"):
        shading("", "uniform sampler2D paint;", srgb_textures="pant")
    assert thing.shading is None


READ = "s.color = texture(t, s.uv).rgb;"
PIXELS = np.zeros((2, 2, 3), np.uint8)
TEN = [f"t{number}" for number in range(10)]


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (shading("\ns.color = oops;", "in vec2\nuvs; /*\n*/"), r"shading's.*\nline 5: s.color"),
        (shading("s.color = k;", "uniform vec2 k;"), r"line 2: .*\n.*vec2"),
        (Shading("void surface(Surface s, int extra) {}"), "shading's GLSL does not compile"),
        (shading("JOIN(gl_Frag, Depth) = 0.0;", PASTED), "cannot_write_depth"),
        (shading("s.alpha = s.color.r = k;", "uniform float k;"), "'k' has been given no value"),
        (shading("", "", {"k": 1}), "shading's GLSL has no uniform named 'k'"),
        (shading(READ, "uniform sampler2D t;", {"t": np.zeros((2, 2, 3))}), "Texture.from_array"),
        (
            shading("s.color = texture(t[0], s.uv).rgb;", "uniform sampler2D t[1];", {"t": PIXELS}),
            "Texture.from_array",
        ),
        (shading("s.color.r = t;", "uniform float t;", {"t": texels([(0, 0, 0)])}), "sampler2D"),
        (shading("s.color.r = dry;", "in float dry;"), "'dry', but its mesh has only uvs, vert"),
        (shading("s.color = uvs;", "in vec3 uvs;"), "must declare `in vec2 uvs;`"),
        (
            shading(
                "".join(f"s.color += texture({name}, s.uv).rgb;" for name in TEN),
                f"uniform sampler2D {', '.join(TEN)};",
                dict.fromkeys(TEN, texels([(0, 0, 0)])),
            ),
            "may read 9 textures",
        ),
    ],
)  # fmt: skip
def test_a_broken_shading_is_explained_and_leaves_the_renderer_usable(gl, broken, message):
    scene = scene_of(square(), Material((1, 0, 0, 0.5), alpha_mode="BLEND"))
    thing, before = next(iter(scene)), drawn(gl, scene)
    thing.shading, thing.displacement = broken, displacement("vec3(0)")
    with pytest.raises(ShaderError, match=message) as caught:
        gl.draw(scene, FRONT)
    assert "cullproof" not in str(caught.value)
    thing.shading = None
    assert_array_equal(drawn(gl, scene), before)


def test_beside_a_shading_a_broken_displacement_gets_the_blame(gl):
    scene = scene_of(square(), shading=shading(""), displacement=displacement("oops", "\n"))
    with pytest.raises(ShaderError, match=r"displacement's.*\nline 3: vec3 displace"):
        gl.draw(scene, FRONT)


def words_of_our_shaders():
    """All but GLSL's own, and the names that the manual gives to the two hooks."""
    paths = [each for each in files("renderer.shaders").iterdir() if "." in each.name[1:]]
    code = " ".join(ShaderText(each.read_text("utf-8")).code for each in paths)
    words = {word for word in re.findall(r"\b[A-Za-z_]\w*", code) if not _GLSL.fullmatch(word)}
    words |= {"cullproof_element", "cullproofx_u_poses", "custom_0", "cullproofshadingk"}
    return sorted(words - {"main", "displace", "surface", "Surface", "defined"})


@pytest.mark.parametrize("kind", ["uniform", "function", "macro"])
def test_no_name_of_ours_is_taken_from_the_user(gl, character, kind):
    names = words_of_our_shaders()
    form, use = {
        "uniform": ("uniform float {};", "{}"),
        "function": ("float {}() {{ return 1.0; }}", "{}()"),
        "macro": ("#define {} 1.0", "{}"),
    }[kind]
    text = "\n".join(form.format(name) for name in names)
    one = f"({' + '.join(use.format(name) for name in names)}) / {len(names)}.0"
    uniforms = dict.fromkeys(names, 1.0) if kind == "uniform" else {}
    moving = f"{text}\nvec3 displace(vec3 p_, vec3 n_) {{ return vec3({one}, 0, 0); }}"
    coloring = f"{text}\nvoid surface(inout Surface s_) {{ if ({one} < 0.99) discard; }}"

    scene = scene_of(character, sun=Sun((0, -1, -1)), displacement=displacement("vec3(1, 0, 0)"))
    thing, expected = next(iter(scene)), drawn(gl, scene)
    thing.displacement = Displacement(moving, 1, uniforms)
    thing.shading = Shading(coloring, uniforms)
    assert_allclose(drawn(gl, scene), expected, atol=1)


def test_a_displacement_still_reads_the_inputs_that_release_0_1_left_in_reach(gl):
    thing = Scene().add(square())
    thing.displacement = displacement("vec3(in_uv, in_position.x) / 4")
    assert_allclose(gl.read_vertices(thing)[1] - SQUARE[1], (0.25, 0.25, 0.5), atol=1e-6)


@pytest.mark.slow
def test_programs_and_textures_go_with_either_hook():
    scene, counts = scene_of(square(), displacement=displacement("vec3(0)")), []
    thing = next(iter(scene))
    with headless() as gl:
        for number in range(5):
            if number % 2:
                thing.displacement = displacement(f"vec3({number})")
            else:
                uniforms = {"t": texels([(number, 0, 0)])}
                made = shading(f"{READ} s.alpha = {number};", "uniform sampler2D t;", uniforms)
                thing.shading = pickle.loads(pickle.dumps(made))
            for _ in range(2):
                gc.collect()
                gl.draw(scene, FRONT)
            objects = count_gl_objects(gl.ctx)
            counts.append((objects["Program"], objects["Texture"]))
    assert len(set(counts)) == 1


@pytest.mark.parametrize(
    ("declarations", "name", "value", "read"),
    [
        ("uniform vec3 c[3];", "c", np.full((3, 3), 0.5), "c[{}].r"),
        ("uniform float k, c[3];", "c", [0.5] * 3, "c[{}]"),
        ("uniform float[3] k, c;", "c", [0.5] * 3, "c[{}]"),
        ("uniform sampler2D t[3];", "t", [15] * 3, "0.5 + 1e-9 * texture(t[{}], s.uv).r"),
    ],
)
def test_an_array_of_which_a_pass_reads_only_the_start(gl, declarations, name, value, read):
    body = f"s.color.r = {read.format(2)}; if (s.position.x > {read.format(0)}) discard;"
    scene = scene_of(square(), shading=shading(body, declarations, {name: value}))
    scene.sun = Sun((-1, -1, -1))
    assert gl.draw(scene, FRONT).shadow_casters == 1
    assert gl.coverage(scene, FRONT, next(iter(scene)))[45, [90, 110]].tolist() == [True, False]


def test_too_many_numbers_for_a_uniform_that_is_no_array(gl):
    too_many = shading("s.color.r = k[0];", "uniform vec2 k;", {"k": (1, 2, 3)})
    with pytest.raises(ShaderError, match="'k' needs 2 numbers"):
        gl.draw(scene_of(square(), shading=too_many), FRONT)
