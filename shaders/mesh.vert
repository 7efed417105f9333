#version 330 core
// Mesa's software rasteriser has two paths, which disagree on whether a sliver faces backward, and
// picks one for each run of vertices. In a joined draw, a culled neighbour could so change a pixel.
// Writing a cull distance, which never culls, keeps it on the slower path. Meshes that no plane cuts
// always take the faster one, so they are joined in a draw of their own.
#if defined(CLIPPED_JOINED_FACES) && defined(GL_ARB_cull_distance)
#extension GL_ARB_cull_distance : enable
#define ONE_RASTER_PATH
#endif
#include "view.glsl"
#include "instances.glsl"

in vec3 in_position;
in vec3 in_normal;
in vec4 in_color;
in vec2 in_uv;
in vec2 in_uv1;
#ifdef SHADING
#define DECLARE_INPUT(interpolation, type, name) in type name;
EACH_ATTRIBUTE(DECLARE_INPUT)
#endif

uniform mat3x2 u_texture_transform;
uniform vec4 u_color;  // of an overlay, which has no instances

out Varyings {
#include "varyings.glsl"
} vertex;
// Every variant puts a vertex in the very same place, so an occluder covers what its picture does.
invariant gl_Position;

#ifdef POSED
#include "posing.glsl"
#endif

#ifdef DISPLACED
uniform vec3 u_axis_limits;
uniform float u_length_limit;
vec3 displace(vec3 position, vec3 normal);  // the user's, appended to this file

// The bounds were grown by these limits and no more, so nothing may get past them.
vec3 limited(vec3 offset) {
    offset = clamp(mix(offset, vec3(0.0), isnan(offset)), -u_axis_limits, u_axis_limits);
    return offset * min(1.0, u_length_limit / max(length(offset), 1e-30));
}
#endif

#ifdef FEEDBACK
out vec3 out_position;
out vec3 out_wanted_offset;
#endif

float winding_of(mat3x4 matrix) {
    return determinant(mat3(matrix)) < 0.0 ? -1.0 : 1.0;
}

// By the cofactor matrix, which needs no inverse. Under a mirror the normal turns over, as the
// triangle's winding does.
vec3 turned_normal(vec3 normal, mat3x4 matrix) {
    mat3 m = mat3(matrix);
    vec3 turned = normal * mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return turned * inversesqrt(max(dot(turned, turned), 1e-37));
}

void main() {
#ifdef OVERLAY
    mat3x4 relative_from_model = mat3x4(1.0);
    vec4 color = u_color;
#else
    int instance = first_texel();
    mat3x4 relative_from_model = matrix_at(u_instances, instance);
    vec4 color = element(u_instances, instance + 3);
#endif
    vec3 position = in_position;
    vec3 normal = vec3(0.0);
#ifdef NORMALS
    normal = in_normal;
#endif
    float winding = winding_of(relative_from_model);
    vec3 anchor = vec3(0.0);  // taken out of `position` to keep it small; the instance adds it back

#ifdef POSED
    ivec2 pose_and_copy = instance_numbers(instance).zw;
    vec4 header = element(u_poses, pose_and_copy.x);
    anchor = header.xyz;
    int first_binding = pose_and_copy.x + 1;
#ifdef MORPHED
    morph(first_binding, int(header.w), position, normal);
    first_binding += int(header.w);
#endif
#ifdef SKINNED
    mat3x4 model_from_mesh = skin_matrix(first_binding);
#else
    mat3x4 model_from_mesh = matrix_at(u_poses, first_binding + 3 * pose_and_copy.y);
#endif
    position = vec4(position, 1.0) * model_from_mesh;
    normal = turned_normal(normal, model_from_mesh);
    winding *= winding_of(model_from_mesh);
#endif

    vec3 wanted_offset = vec3(0.0);
#ifdef DISPLACED
    wanted_offset = displace(position + anchor, normal);
    position += limited(wanted_offset);
#endif
#ifdef FEEDBACK
    out_position = position;
    out_wanted_offset = wanted_offset;
#endif

    vec4 relative = vec4(vec4(position, 1.0) * relative_from_model, 1.0);
    gl_Position = u_clip_from_relative * relative;
    gl_ClipDistance[0] = dot(u_far_plane, relative);
#ifdef ONE_RASTER_PATH
    gl_CullDistance[0] = 1.0;
#endif

    vertex.position = relative.xyz;
    vertex.normal = turned_normal(normal, relative_from_model);
#ifdef MIRRORED_VIEW
    vertex.normal = -vertex.normal;
    winding = -winding;
#endif
    vertex.facts = vec3(0.0);
#ifdef IDS
    vertex.facts.xy = vec2(instance_numbers(instance).xy);
#endif
#ifdef PICK
    vertex.facts.x = float(instance / u_instance_width);
#endif
#ifdef BACK_THEN_FRONT
    vertex.facts.x = (gl_InstanceID & 1) == 1 ? winding : -winding;
#endif
#ifdef MASK
    vertex.facts.z = element(u_instances, instance + 6).w;
#endif
    vertex.color = color;
#if defined(COLORS_RGBA)
    vertex.color *= in_color;
#elif defined(COLORS_RGB)
    vertex.color.rgb *= in_color.rgb;
#endif

    vec2 uv = in_uv, uv1 = in_uv1;
    vertex.base_color_uv = vec2(0.0);
#ifdef BASE_COLOR_UV
    vertex.base_color_uv = u_texture_transform * vec3(BASE_COLOR_UV, 1.0);
#endif
#ifdef WHOLE_MATERIAL
    vertex.uv = uv;
    vertex.uv1 = uv1;
    vertex.factors = element(u_instances, instance + 5);
    vertex.emissive = element(u_instances, instance + 6).rgb;
    vertex.winding = winding;
#endif
#ifdef SHADING
#define HAND_ON(interpolation, type, name) vertex.name = name;
    EACH_ATTRIBUTE(HAND_ON)
#endif
}
