#version 330 core

uniform sampler2D u_texture;

in vec2 v_uv;
in vec4 v_colour;

out vec4 out_colour;

// Panel colours and finished views are both sRGB-encoded already, so nothing is converted.
void main() {
    out_colour = v_colour * texture(u_texture, v_uv);
}
