#version 330 core

uniform vec2 u_target_size;

in vec2 in_position;  // pixels, from the top left
in vec2 in_uv;
in vec4 in_color;

out vec2 v_uv;
out vec4 v_color;

void main() {
    v_uv = in_uv;
    v_color = in_color;
    gl_Position = vec4(in_position / u_target_size * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0);
}
