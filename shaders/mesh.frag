#version 330 core
#include "surface.glsl"
#include "lighting.glsl"
#include "srgb.glsl"

in Surface SURFACE surface;
out vec4 out_color;

uniform sampler2D u_texture;

// Screen derivatives give the face's normal on the side that is being looked at. They are scaled by
// the distance so that their product fits a float for a model of any size.
vec3 face_normal(float per_metre) {
    vec3 normal = cross(dFdx(surface.position) * per_metre, dFdy(surface.position) * per_metre);
    return normal * inversesqrt(max(dot(normal, normal), 1e-37));
}

vec3 shading_normal(vec3 face) {
#ifdef NORMALS
    float agreement = dot(surface.normal, face);
    if (agreement != 0.0) return sign(agreement) * normalize(surface.normal);
#endif
    return face;
}

void main() {
#ifdef WIREFRAME
    vec4 color = vec4(1.0, 0.06, 0.05, 1.0);
#else
    vec4 color = surface.color;
#endif
#ifdef TEXTURED
    color *= texture(u_texture, surface.uv);
#endif
#ifndef UNLIT
    float per_metre = inversesqrt(dot(surface.position, surface.position));
    vec3 face = face_normal(per_metre), to_camera = -surface.position * per_metre;
    color.rgb = lit(color.rgb, shading_normal(face), face, surface.position, to_camera);
#endif

#if defined(MASK)
    if (color.a < surface.facts.z) discard;
#elif defined(BLEND)
    if (color.a <= 0.0) discard;
#endif

#if defined(IDS)
    out_color = vec4(surface.facts.x + 1.0, surface.facts.y, 0.0, 1.0);
#elif defined(BLEND)
    out_color = vec4(encoded(color.rgb), min(color.a, 1.0));
#elif !defined(DEPTH_ONLY)
    out_color = vec4(encoded(color.rgb), 1.0);
#endif
}
