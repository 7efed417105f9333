#version 330 core
// Lines and points as quads. A core context has no wide lines, and it drops a large point whole as
// soon as its centre leaves the view.
#include "view.glsl"

#ifdef LINES
layout(lines) in;
#else
layout(points) in;
#endif
layout(triangle_strip, max_vertices = 4) out;

uniform vec2 u_viewport;
uniform float u_pixel_radius;

in Varyings {
#include "varyings.glsl"
} ends[];
out Varyings {
#include "varyings.glsl"
} vertex;

#ifdef LINES
#define LAST 1
#else
#define LAST 0
#endif
#define MIX(name) vertex.name = mix(ends[0].name, ends[LAST].name, along)

// A corner `along` the way from the first vertex to the last, pushed out by up to one radius.
void emit(float along, vec2 push) {
    MIX(position);
    MIX(color);
    MIX(base_color_uv);
    vertex.normal = vec3(0.0);
    vertex.facts = ends[0].facts;
#ifdef WHOLE_MATERIAL
    MIX(uv);
    MIX(uv1);
    vertex.factors = ends[0].factors;
    vertex.emissive = ends[0].emissive;
    vertex.winding = 1.0;
#endif
#ifdef SHADING
#define MIX_ATTRIBUTE(interpolation, type, name) MIX(name);
    EACH_ATTRIBUTE(MIX_ATTRIBUTE)
#endif
#if defined(PICK) || defined(SHADING)
    gl_PrimitiveID = gl_PrimitiveIDIn;
#endif
    gl_Position = mix(gl_in[0].gl_Position, gl_in[LAST].gl_Position, along);
    gl_Position.xy += push * (2.0 * u_pixel_radius / u_viewport) * gl_Position.w;
    gl_ClipDistance[0] = dot(u_far_plane, vec4(vertex.position, 1.0));
    EmitVertex();
}

void main() {
#ifdef LINES
    // Cut at the near plane first: an end behind the camera has no place on the screen.
    vec4 start = gl_in[0].gl_Position, end = gl_in[1].gl_Position;
    float start_depth = start.z + start.w, end_depth = end.z + end.w;
    if (start_depth < 0.0 && end_depth < 0.0) return;
    float first = start_depth < 0.0 ? start_depth / (start_depth - end_depth) : 0.0;
    float last = end_depth < 0.0 ? start_depth / (start_depth - end_depth) : 1.0;

    vec4 a = mix(start, end, first), b = mix(start, end, last);
    vec2 direction = (b.xy / b.w - a.xy / a.w) * u_viewport;
    if (direction == vec2(0.0)) return;
    vec2 side = normalize(vec2(-direction.y, direction.x));
    emit(first, side);
    emit(first, -side);
    emit(last, side);
    emit(last, -side);
#else
    emit(0.0, vec2(-1.0, -1.0));
    emit(0.0, vec2(1.0, -1.0));
    emit(0.0, vec2(-1.0, 1.0));
    emit(0.0, vec2(1.0, 1.0));
#endif
}
