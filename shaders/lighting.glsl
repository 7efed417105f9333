// One directional light and an ambient one, from the scene's sun or from a fixed studio rig.
// A light's colour is what a white matte surface that faces it gives back, so pi is folded in.

#ifdef SUN
uniform vec3 u_to_sun;
uniform vec3 u_sun_color;
uniform vec3 u_sky_color;
uniform vec3 u_ground_color;
#include "shadows.glsl"

vec3 to_light() { return u_to_sun; }

vec3 light_color(vec3 face) { return u_sun_color * sun_visibility(vertex.position, face); }

// `skyward` runs from -1, all ground, to 1, all sky.
vec3 ambient(vec3 direction, float skyward, float facing) {
    return mix(u_ground_color, u_sky_color, 0.5 + 0.5 * skyward);
}

vec3 rim_light(float facing) { return vec3(0.0); }
#else
// A warm key, a cool fill from the left, and a little light from the camera. They are set so that
// any two faces of an upright box that meet at an edge differ clearly, from wherever it is seen.
vec3 to_light() { return vec3(0.20, 0.863, 0.464); }

vec3 light_color(vec3 face) { return vec3(0.78, 0.72, 0.63); }

vec3 ambient(vec3 direction, float skyward, float facing) {
    return mix(vec3(0.085, 0.075, 0.07), vec3(0.25, 0.28, 0.34), 0.5 + 0.5 * skyward)
         + vec3(0.14, 0.16, 0.19) * max(-direction.x, 0.0) + 0.13 * facing;
}

// Keeps the outline of a black model from being lost in a dark background.
vec3 rim_light(float facing) {
    float squared = (1.0 - facing) * (1.0 - facing);
    return vec3(0.030, 0.036, 0.048) * squared * squared;
}
#endif

vec3 lit_matte(vec3 color, vec3 normal, vec3 face, vec3 to_camera) {
    float facing = abs(dot(normal, to_camera));
    vec3 direct = light_color(face) * max(dot(normal, to_light()), 0.0);
    return color * (ambient(normal, normal.y, facing) + direct) + rim_light(facing);
}

#ifdef WHOLE_MATERIAL
// GGX with height-correlated Smith masking (glTF 2.0, appendix B), times pi and the light's cosine.
float highlight(float roughness, float n_l, float n_v, float n_h) {
    float alpha = roughness * roughness, a2 = alpha * alpha;
    float spread = n_h * n_h * (a2 - 1.0) + 1.0;
    float masking = n_l * sqrt(n_v * n_v * (1.0 - a2) + a2) + n_v * sqrt(n_l * n_l * (1.0 - a2) + a2);
    return 0.5 * a2 * n_l / max(spread * spread * masking, 1e-12);
}

// The share of even ambient light that is reflected: x times the head-on reflectance, plus y.
// The constants are Brian Karis's well-known fit.
vec2 ambient_reflectance(float roughness, float n_v) {
    vec4 r = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    float grazing = min(r.x * r.x, exp2(-9.28 * n_v)) * r.x + r.y;
    return max(vec2(-1.04, 1.04) * grazing + r.zw, 0.0);
}

// The gain from all later bounces, if a white surface would reflect `kept` of the light at once.
vec3 with_bounces(vec3 head_on, float kept) {
    return 1.0 + head_on * (1.0 / kept - 1.0);
}

// Equal to `lit_matte` for a non-metal of roughness 1.
vec3 lit(Surface s, vec3 face, vec3 to_camera) {
    float metallic = clamp(s.metallic, 0.0, 1.0);
    float roughness = clamp(s.roughness, 0.06, 1.0);  // a narrower highlight falls between pixels
    vec3 normal = unit(s.normal), halfway = unit(to_light() + to_camera);
    float n_l = max(dot(normal, to_light()), 0.0), n_v = min(abs(dot(normal, to_camera)), 1.0);
    float n_h = clamp(dot(normal, halfway), 0.0, 1.0);

    // A non-metal's reflection, about 1% at roughness 1, fades out just before that.
    float gloss = mix(1.0 - smoothstep(0.9, 1.0, roughness), 1.0, metallic);
    vec3 head_on = mix(vec3(0.04), s.color, metallic), diffuse = s.color * (1.0 - metallic);
    float slant = 1.0 - clamp(dot(to_camera, halfway), 0.0, 1.0), slant2 = slant * slant;
    vec3 fresnel = mix(head_on, vec3(1.0), slant2 * slant2 * slant);
    // GGX loses the light that its facets shade from each other, up to 60%. Bouncing it again keeps
    // rough metal bright.
    vec3 specular = fresnel * with_bounces(head_on, 1.0 - 0.6 * roughness * roughness * roughness);
    vec3 direct = diffuse * n_l + gloss * specular * highlight(roughness, n_l, n_v, n_h);

    // A rough surface reflects from nearer its normal, and blurs the horizon.
    vec3 mirrored = unit(mix(reflect(-to_camera, normal), normal, roughness * roughness));
    vec3 reflected = ambient(mirrored, clamp(mirrored.y / roughness, -1.0, 1.0), n_v);
    vec2 share = ambient_reflectance(roughness, n_v);
    reflected *= (head_on * share.x + share.y) * with_bounces(head_on, share.x + share.y);
    vec3 indirect = diffuse * ambient(normal, normal.y, n_v) + gloss * reflected + rim_light(n_v);

    return direct * light_color(face) + indirect * s.occlusion + s.emissive;
}
#endif
