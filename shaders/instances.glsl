// Each frame's instances, in a float texture used as a long array. One is u_instance_width texels:
//   0 to 2  its matrix, into the world less the eye, as three columns: `vec4(p, 1) * matrix`
//   3       its colour: the material's, times the tint
//   4       the bits of four integers: its slot, its part, its pose's first texel, and which copy
//   5       metallic, roughness, normal scale, occlusion strength
//   6       emissive colour, alpha cutoff
//   7       the bits of an integer: what a displacement gets for gl_InstanceID
// Texels from 4 on are sent only when a shader needs them.
uniform sampler2D u_instances;
uniform int u_instance_width;

vec4 element(sampler2D array, int index) {
    return texelFetch(array, ivec2(index & 4095, index >> 12), 0);
}

#ifdef JOINED
// Many meshes in one call. Each has one instance, which its vertices find by the mesh's number.
in float in_mesh;
uniform sampler2D u_instance_of_mesh;
int first_texel() { return u_instance_width * int(element(u_instance_of_mesh, int(in_mesh)).x); }
#else
uniform int u_first_instance;
#ifdef BACK_THEN_FRONT
// Each instance is drawn twice: its back faces, and then its front ones.
int first_texel() { return u_instance_width * (u_first_instance + (gl_InstanceID >> 1)); }
#else
int first_texel() { return u_instance_width * (u_first_instance + gl_InstanceID); }
#endif
#endif

mat3x4 matrix_at(sampler2D array, int first) {
    return mat3x4(element(array, first), element(array, first + 1), element(array, first + 2));
}

ivec4 instance_numbers(int first) {
    return floatBitsToInt(element(u_instances, first + 4)) - (1 << 23);
}

// The real gl_InstanceID changes with culling, and from pass to pass. This does not.
int instance_id() {
    return floatBitsToInt(element(u_instances, first_texel() + 7).x) - (1 << 23);
}
