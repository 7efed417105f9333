#ifdef SUN
uniform vec3 u_to_sun;
uniform vec3 u_sun_color;
uniform vec3 u_sky_color;
uniform vec3 u_ground_color;
#include "shadows.glsl"

vec3 lit(vec3 albedo, vec3 normal, vec3 face_normal, vec3 position, vec3 to_camera) {
    float direct = max(dot(normal, u_to_sun), 0.0) * sun_visibility(position, face_normal);
    vec3 ambient = mix(u_ground_color, u_sky_color, 0.5 + 0.5 * normal.y);
    return albedo * (ambient + u_sun_color * direct);
}
#else
// A fixed studio rig: sky and ground light, a warm key from above, and a fill from the camera so
// that no side of a model is ever black. `normal` and `to_camera` are of unit length.
vec3 lit(vec3 albedo, vec3 normal, vec3 face_normal, vec3 position, vec3 to_camera) {
    const vec3 to_key = vec3(0.42, 0.76, 0.50);
    vec3 ambient = mix(vec3(0.13, 0.115, 0.11), vec3(0.26, 0.29, 0.35), 0.5 + 0.5 * normal.y);
    vec3 key = vec3(0.70, 0.65, 0.56) * max(dot(normal, to_key), 0.0);
    float facing = abs(dot(normal, to_camera));
    float rim = (1.0 - facing) * (1.0 - facing);
    return albedo * (ambient + key + 0.22 * facing) + vec3(0.030, 0.036, 0.048) * rim * rim;
}
#endif
