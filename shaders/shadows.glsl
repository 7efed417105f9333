// sun_visibility(position, normal): how much of the sun reaches a point, from 0 to 1. `position` is
// relative to the eye, and `normal` is that of the flat face, on the side that is being looked at.
#ifdef SHADOWS
uniform sampler2DShadow u_shadow_maps;  // the cascades, two to a row
uniform vec4 u_shadow_texels;  // a texel's size in UV, a cascade's side in texels, and their number
uniform mat3 u_light_axes;     // columns: the maps' right and up, and the way to the sun
uniform mat4 u_cascades;       // columns: each one's centre along those axes, and its radius
uniform vec4 u_cascade_fades;  // the depth in the view at which each starts to fade out
uniform vec4 u_cascade_ends;   // and at which it ends
uniform vec4 u_view_depth;     // the view's forward direction, and its least depth

// `point` and `normal` are along the light's axes.
float cascade_visibility(float cascade, vec3 point, vec3 normal) {
    vec4 sphere = u_cascades * vec4(equal(vec4(cascade), vec4(0.0, 1.0, 2.0, 3.0)));
    float side = u_shadow_texels.z;
    // The filter reads texels up to 2 * sqrt(2) away. Lifting the point off its face by that much
    // times the sine of the light's angle clears the face itself in all of them, so there is no acne.
    // Moving it toward the sun as well keeps a neighbouring face from darkening an inside corner.
    float lift = 2.83 * length(normal.xy) + 0.1;
    vec3 place = (point - sphere.xyz) / sphere.w + (normal * lift + vec3(0.0, 0.0, 3.0)) * 2.0 / side;
    vec2 texels = side * (0.5 * place.xy + 0.5 + vec2(mod(cascade, 2.0), floor(cascade / 2.0)));
    float depth = 0.5 - 0.5 * place.z;

    // A cubic B-spline over 4 by 4 texels, from four bilinear comparisons (Sigg and Hadwiger, "Fast
    // Third-Order Texture Filtering", GPU Gems 2, 2005).
    vec2 base = floor(texels - 0.5), f = texels - 0.5 - base, g = 1.0 - f;
    vec2 inner_low = 4.0 + f * f * (3.0 * f - 6.0), outer_high = f * f * f;
    vec2 low_weight = g * g * g + inner_low, high_weight = 6.0 - low_weight;
    vec2 low = (base - 0.5 + inner_low / low_weight) * u_shadow_texels.xy;
    vec2 high = (base + 1.5 + outer_high / high_weight) * u_shadow_texels.xy;
    vec4 taps = vec4(textureLod(u_shadow_maps, vec3(low.x, low.y, depth), 0.0),
                     textureLod(u_shadow_maps, vec3(high.x, low.y, depth), 0.0),
                     textureLod(u_shadow_maps, vec3(low.x, high.y, depth), 0.0),
                     textureLod(u_shadow_maps, vec3(high.x, high.y, depth), 0.0));
    vec2 rows = mix(taps.xz, taps.yw, high_weight.x / 6.0);
    return mix(rows.x, rows.y, high_weight.y / 6.0);
}

float sun_visibility(vec3 position, vec3 normal) {
    // Under MSAA a position can be extrapolated out of the view, where casters were not kept.
    float depth = dot(position, u_view_depth.xyz);
    if (!(depth >= u_view_depth.w && depth < u_cascade_ends.w)) return 1.0;

    float cascade = dot(step(u_cascade_ends, vec4(depth)), vec4(1.0));
    vec4 chosen = vec4(equal(vec4(cascade), vec4(0.0, 1.0, 2.0, 3.0)));
    float fade = dot(chosen, u_cascade_fades), end = dot(chosen, u_cascade_ends);
    vec3 point = position * u_light_axes;
    normal = normal * u_light_axes;
    float visibility = cascade_visibility(cascade, point, normal);
    if (depth > fade) {
        float next = 1.0;
        if (cascade + 1.0 < u_shadow_texels.w) next = cascade_visibility(cascade + 1.0, point, normal);
        visibility = mix(visibility, next, (depth - fade) / (end - fade));
    }
    return visibility;
}
#else
float sun_visibility(vec3 position, vec3 normal) {
    return 1.0;
}
#endif
