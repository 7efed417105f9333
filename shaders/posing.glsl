// Morphing, then skinning. Everything is read from float textures used as long arrays, so there is
// no cap on joints, influences or targets short of the texture size.

// Per pose: its anchor, three texels per binding matrix, then (target, weight) per active target.
uniform sampler2D u_poses;
// Per vertex: u_influence_pairs texels of (binding, weight, binding, weight), heaviest first.
uniform sampler2D u_influences;
// Per target and vertex: the position offset, then with MORPH_NORMALS the normal offset.
uniform sampler2D u_morphs;

uniform int u_binding_count;
uniform int u_influence_pairs;
uniform int u_active_targets;
uniform int u_vertex_count;

vec4 element(sampler2D array, int index) {
    return texelFetch(array, ivec2(index & 4095, index >> 12), 0);
}

mat3x4 binding_matrix(int pose, float binding) {
    int first = pose + 1 + 3 * int(binding);
    return mat3x4(element(u_poses, first), element(u_poses, first + 1), element(u_poses, first + 2));
}

void morph(int pose, inout vec3 position, inout vec3 normal) {
    int first = pose + 1 + 3 * u_binding_count;
    for (int i = 0; i < u_active_targets; i++) {
        vec2 target = element(u_poses, first + i).xy;
        int index = int(target.x) * u_vertex_count + gl_VertexID;
#ifdef MORPH_NORMALS
        position += target.y * element(u_morphs, 2 * index).xyz;
        normal += target.y * element(u_morphs, 2 * index + 1).xyz;
#else
        position += target.y * element(u_morphs, index).xyz;
#endif
    }
}

mat3x4 skin_matrix(int pose) {
    mat3x4 blended = mat3x4(0.0);
    for (int i = 0; i < u_influence_pairs; i++) {
        vec4 pair = element(u_influences, gl_VertexID * u_influence_pairs + i);
        if (pair.y == 0.0) break;
        blended += pair.y * binding_matrix(pose, pair.x) + pair.w * binding_matrix(pose, pair.z);
    }
    return blended;
}
