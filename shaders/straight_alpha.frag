#version 330 core
// From samples of premultiplied linear light to one pixel of sRGB with straight alpha.
#include "srgb.glsl"

#if SAMPLES > 0
uniform sampler2DMS u_canvas;
#else
uniform sampler2D u_canvas;
#endif
uniform vec3 u_background;  // sRGB, for pixels with no alpha at all

out vec4 out_color;

// Samples are averaged after they are encoded, as they are in an opaque picture.
void main() {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < max(SAMPLES, 1); i++) {
        vec4 light = texelFetch(u_canvas, ivec2(gl_FragCoord.xy), i);
        if (light.a > 0.0) sum += light.a * vec4(srgb_from_linear(light.rgb / light.a), 1.0);
    }
    out_color = vec4(sum.a > 0.0 ? sum.rgb / sum.a : u_background, sum.a / max(SAMPLES, 1));
}
