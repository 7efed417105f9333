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

vec3 shading_normal(vec3 to_camera) {
    // Screen derivatives give the face's normal on the side that is being looked at.
    vec3 face = cross(normalize(dFdx(surface.position)), normalize(dFdy(surface.position)));
#ifdef NORMALS
    float length_squared = dot(surface.normal, surface.normal);
    if (length_squared > 0.0) {
        float side = dot(surface.normal, face) < 0.0 ? -1.0 : 1.0;
        return surface.normal * (side * inversesqrt(length_squared));
    }
#endif
    return dot(face, face) > 0.0 ? normalize(face) : to_camera;
}

void main() {
    vec4 color = u_color * surface.color;
#ifdef TEXTURED
    color *= texture(u_texture, surface.uv);
#endif
#if !defined(UNLIT) && !defined(IDS)
    vec3 to_camera = normalize(-surface.position);
    color.rgb = lit(color.rgb, shading_normal(to_camera), to_camera);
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
