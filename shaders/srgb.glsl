vec3 srgb_from_linear(vec3 linear) {
    linear = clamp(linear, 0.0, 1.0);
    vec3 curve = 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055;
    return mix(12.92 * linear, curve, step(0.0031308, linear));
}
