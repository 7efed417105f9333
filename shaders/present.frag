#version 330 core

uniform sampler2D u_picture;

in vec2 uv;
out vec4 out_color;

void main() {
    out_color = texture(u_picture, uv);
}
