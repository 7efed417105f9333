// Morphing, then skinning. Everything is read from float textures used as long arrays, so there is
// no cap on joints, influences or targets short of the texture size.

// Per pose: (anchor, number of active targets), then (target, weight) for each of those, then three
// texels per binding matrix.
uniform sampler2D u_poses;
// Per vertex: u_influence_pairs texels of (binding, weight, binding, weight), heaviest first.
uniform sampler2D u_influences;
// Per target and vertex: the position offset, then with MORPH_NORMALS the normal offset.
uniform sampler2D u_morphs;

uniform int u_influence_pairs;
uniform int u_vertex_count;

void morph(int first_target, int target_count, inout vec3 position, inout vec3 normal) {
    for (int i = 0; i < target_count; i++) {
        vec2 target = element(u_poses, first_target + i).xy;
        int index = int(target.x) * u_vertex_count + gl_VertexID;
#ifdef MORPH_NORMALS
        position += target.y * element(u_morphs, 2 * index).xyz;
        normal += target.y * element(u_morphs, 2 * index + 1).xyz;
#else
        position += target.y * element(u_morphs, index).xyz;
#endif
    }
}

mat3x4 skin_matrix(int first_binding) {
    mat3x4 blended = mat3x4(0.0);
    for (int i = 0; i < u_influence_pairs; i++) {
        vec4 pair = element(u_influences, gl_VertexID * u_influence_pairs + i);
        if (pair.y == 0.0) break;
        blended += pair.y * matrix_at(u_poses, first_binding + 3 * int(pair.x))
                 + pair.w * matrix_at(u_poses, first_binding + 3 * int(pair.z));
    }
    return blended;
}
