#version 330 core

in Varyings {
#include "varyings.glsl"
} vertex;
layout(location = 0) out vec4 out_color;

#include "normals.glsl"
#include "material.glsl"
#include "lighting.glsl"
#include "srgb.glsl"
#ifdef PICK
#include "picking.glsl"
#endif

#ifdef ORTHOGRAPHIC
uniform vec3 u_to_camera;
#endif

#ifdef SHADING
// Both are appended to this file. The first fills the variables that the second declares with `in`.
void read_attributes();
void surface(inout Surface s);
#endif

// Linear, with straight alpha. A pass that needs no colour leaves the compiler to drop the rest.
vec4 shaded() {
    vec4 color = base_color();
    // Scaled by the distance, the derivatives' products fit a float for a model of any size.
    float per_metre = inversesqrt(dot(vertex.position, vertex.position) + 1e-37);
    vec3 along_x = dFdx(vertex.position) * per_metre, along_y = dFdy(vertex.position) * per_metre;
#ifdef ORTHOGRAPHIC
    vec3 to_camera = u_to_camera;
#else
    vec3 to_camera = -vertex.position * per_metre;
#endif
#if defined(LINES) || defined(POINTS)
    vec3 face = to_camera, normal = to_camera;
#else
    vec3 face = unit(cross(along_x, along_y));
#ifdef MIRRORED_VIEW
    face = -face;
#endif
    vec3 normal = smooth_normal(face);
#endif

#ifdef WHOLE_MATERIAL
    Surface s = material_surface(color, normal, to_camera, along_x, along_y);
#ifdef SHADING
    read_attributes();
    surface(s);
#endif
    color = vec4(s.color, s.alpha);
#ifndef UNLIT
    color.rgb = lit(s, face, to_camera);
#elif defined(GLOWS_UNLIT)
    color.rgb += s.emissive;
#endif
#elif !defined(UNLIT)
    color.rgb = lit_matte(color.rgb, normal, face, to_camera);
#endif
    return color;
}

void main() {
#ifdef BACK_THEN_FRONT
    if (gl_FrontFacing != (vertex.facts.x > 0.0)) discard;
#endif
#ifdef PICK
    write_pick();  // before any discard, since it takes derivatives
#endif
#ifdef WIREFRAME
    vec4 color = vec4(1.0, 0.06, 0.05, 1.0);
#else
    vec4 color = shaded();
#endif

#if defined(MASK)
    // An alpha that equals the cutoff is kept, though interpolation can leave it a little short.
    if (color.a < 0.9999 * vertex.facts.z) discard;
#elif defined(BLEND)
    if (color.a <= 0.0) discard;
#endif

#if defined(PICK)
#elif defined(IDS)
    out_color = vec4(vertex.facts.x + 1.0, vertex.facts.y, 0.0, 1.0);
#elif defined(BLEND)
    out_color = vec4(encoded(color.rgb), min(color.a, 1.0));
#elif !defined(DEPTH_ONLY)
    out_color = vec4(encoded(color.rgb), 1.0);
#endif
}
