#version 330 core

uniform sampler2D u_texture;

in vec2 v_uv;
in vec4 v_color;

out vec4 out_color;

// Panel colours and finished views are both sRGB-encoded already, so nothing is converted.
void main() {
    out_color = v_color * texture(u_texture, v_uv);
}
