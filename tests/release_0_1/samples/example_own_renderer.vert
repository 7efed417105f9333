#version 330 core

uniform mat4 view_projection;
uniform vec3 place;

in vec3 in_position;

void main() {
    gl_Position = view_projection * vec4(in_position + place, 1.0);
}
