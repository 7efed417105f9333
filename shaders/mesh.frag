#version 330 core
#include "surface.glsl"
#include "lighting.glsl"
#include "srgb.glsl"

in Surface SURFACE surface;
out vec4 out_color;

uniform vec4 u_color;
uniform sampler2D u_texture;
uniform float u_alpha_cutoff;
uniform float u_part;

vec3 shading_normal(float per_metre) {
    // Screen derivatives give the face's normal on the side that is being looked at. They are
    // scaled by the distance so that their product fits a float for a model of any size.
    vec3 normal = cross(dFdx(surface.position) * per_metre, dFdy(surface.position) * per_metre);
#ifdef NORMALS
    float agreement = dot(surface.normal, normal);
    if (agreement != 0.0) normal = sign(agreement) * surface.normal;
#endif
    return normal * inversesqrt(max(dot(normal, normal), 1e-37));
}

void main() {
    vec4 color = u_color * surface.color;
#ifdef TEXTURED
    color *= texture(u_texture, surface.uv);
#endif
#if !defined(UNLIT) && !defined(IDS)
    float per_metre = inversesqrt(dot(surface.position, surface.position));
    color.rgb = lit(color.rgb, shading_normal(per_metre), -surface.position * per_metre);
#endif

#if defined(MASK)
    if (color.a < u_alpha_cutoff) discard;
#elif defined(BLEND)
    if (color.a <= 0.0) discard;
#endif

#if defined(IDS)
    out_color = vec4(surface.object + 1.0, u_part, 0.0, 1.0);
#elif defined(BLEND)
    out_color = vec4(srgb_from_linear(color.rgb), min(color.a, 1.0));
#else
    out_color = vec4(srgb_from_linear(color.rgb), 1.0);
#endif
}
