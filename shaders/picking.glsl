// What the pick pass reads back. Call it before any discard, since it takes derivatives.
uniform float u_pick_pass;  // 1 for opaque surfaces and 2 for blended ones; a cleared pixel has 0

layout(location = 1) out vec4 out_position;  // relative to the eye
layout(location = 2) out vec4 out_normal;    // of any length and either sign; 0 for a line or point

vec3 at_most_one(vec3 v) { return v / max(max(abs(v.x), abs(v.y)), max(abs(v.z), 1e-37)); }

void write_pick() {
    // The instance's number in its queue, then the primitive's in two halves that floats can hold.
    out_color = vec4(u_pick_pass, vertex.facts.x, gl_PrimitiveID >> 16, gl_PrimitiveID & 65535);
    out_position = vec4(vertex.position, 1.0);
    out_normal = vec4(0.0);
#if !defined(LINES) && !defined(POINTS)
    out_normal.xyz = cross(at_most_one(dFdx(vertex.position)), at_most_one(dFdy(vertex.position)));
#endif
}
