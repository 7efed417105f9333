#version 330 core
#include "srgb.glsl"

uniform float u_radius;
uniform float u_spacing;
uniform vec2 u_phase;  // where the centre falls within a block of five cells

in vec2 offset;
out vec4 out_color;

// Lines about a pixel wide at whole numbers, fading out before they crowd into moire.
float lines(vec2 cells) {
    vec2 cells_per_pixel = fwidth(cells);
    vec2 pixels = abs(fract(cells + 0.5) - 0.5) / cells_per_pixel;
    vec2 coverage = clamp(1.1 - pixels, 0.0, 1.0) * (1.0 - smoothstep(0.1, 0.45, cells_per_pixel));
    return max(coverage.x, coverage.y);
}

void main() {
    vec2 cells = (offset + u_phase) / u_spacing;
    float strength = 0.035 + max(0.16 * lines(cells), 0.32 * lines(cells / 5.0));
    float fade = 1.0 - smoothstep(0.35, 1.0, length(offset) / u_radius);
    out_color = vec4(encoded(vec3(0.420, 0.507, 0.674)), strength * fade);
}
