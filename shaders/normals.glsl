// The normals of a fragment. Each is of unit length, and on the side that is being looked at.

// Like `normalize`, but zero stays zero.
vec3 unit(vec3 vector) {
    return vector * inversesqrt(dot(vector, vector) + 1e-37);
}

// The winding says which side is seen, as in glTF. The face's own normal cannot: it is at right
// angles to the normals of a grass card, so the two would agree or not by rounding alone.
vec3 smooth_normal(vec3 face) {
#ifdef NORMALS
    float squared = dot(vertex.normal, vertex.normal);
    float scale = (gl_FrontFacing ? 1.0 : -1.0) * inversesqrt(squared);
    // A normal that points well into its own face belongs to a triangle wound the wrong way.
    if (dot(vertex.normal, face) * scale < -0.5) scale = -scale;
    return squared > 1e-30 ? vertex.normal * scale : face;
#else
    return face;
#endif
}

// Takes a normal from a texture's tangent space: X to the image's right, Y to its top. The tangents
// come from how the position and the UVs change across the screen, so the mesh needs none.
vec3 mapped_normal(vec3 mapped, vec3 normal, vec3 along_x, vec3 along_y, vec2 uv) {
    vec2 uv_x = dFdx(uv), uv_y = dFdy(uv);
    float orientation = sign(uv_x.x * uv_y.y - uv_x.y * uv_y.x);
    vec3 along_u = orientation * (along_x * uv_y.y - along_y * uv_x.y);
    vec3 along_v = orientation * (along_y * uv_x.x - along_x * uv_y.x);
    vec3 right = unit(along_u - normal * dot(normal, along_u));
    vec3 up = cross(normal, right);
    if (dot(up, along_v) > 0.0) up = -up;
    vec3 result = unit(mat3(right, up, normal) * mapped);
    return result == vec3(0.0) ? normal : result;
}
