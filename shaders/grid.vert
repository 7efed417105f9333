#version 330 core
// One square on the ground, made from the vertex number alone.

uniform mat4 u_clip_from_relative;
uniform vec3 u_center;  // relative to the camera
uniform float u_radius;

out vec2 offset;  // from the centre, along X and Z

void main() {
    offset = u_radius * (2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0);
    gl_Position = u_clip_from_relative * vec4(u_center + vec3(offset.x, 0.0, offset.y), 1.0);
}
