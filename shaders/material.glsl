// A material's textures. Each NAME_UV is defined, as `uv` or `uv1`, if that texture is to be read.

#ifdef BASE_COLOR_UV
uniform sampler2D u_texture;
#endif

vec4 base_color() {
#if defined(BASE_COLOR_UV) && defined(FROM_SUN)
    // A shadow map's texels are coarse. In a mipmap to suit them, the mean alpha of a fence or of
    // leaves would fall below the cutoff, and the shadow would go while its caster is still sharp.
    return vertex.color * textureLod(u_texture, vertex.base_color_uv, 0.0);
#elif defined(BASE_COLOR_UV)
    return vertex.color * texture(u_texture, vertex.base_color_uv);
#else
    return vertex.color;
#endif
}

// What a `Shading` gets. The names are public: see docs/shading.md.
struct Surface {
    vec3 color;
    float alpha;
    vec3 normal;
    float metallic;
    float roughness;
    float occlusion;
    vec3 emissive;

    vec3 position;
    vec3 to_camera;
    vec2 uv;
    vec2 uv1;
    bool is_front;
};

#ifdef WHOLE_MATERIAL
uniform sampler2D u_metallic_roughness_texture;
uniform sampler2D u_normal_texture;
uniform sampler2D u_occlusion_texture;
uniform sampler2D u_emissive_texture;
uniform mat3x2 u_metallic_roughness_texture_transform;
uniform mat3x2 u_normal_texture_transform;
uniform mat3x2 u_occlusion_texture_transform;
uniform mat3x2 u_emissive_texture_transform;
uniform vec3 u_eye;

// `along_x` and `along_y` are the position's screen derivatives, at any one scale.
Surface material_surface(vec4 color, vec3 normal, vec3 to_camera, vec3 along_x, vec3 along_y) {
    Surface s;
    s.color = color.rgb;
    s.alpha = color.a;
    s.normal = normal;
    s.metallic = vertex.factors.x;
    s.roughness = vertex.factors.y;
    s.occlusion = 1.0;
    s.emissive = vertex.emissive;
    s.position = vertex.position + u_eye;
    s.to_camera = to_camera;
    s.uv = vertex.uv;
    s.uv1 = vertex.uv1;
#ifdef TRIANGLES
    s.is_front = gl_FrontFacing == (vertex.winding > 0.0);
#else
    s.is_front = true;
#endif

    vec2 uv;
#ifdef METALLIC_ROUGHNESS_UV
    uv = u_metallic_roughness_texture_transform * vec3(vertex.METALLIC_ROUGHNESS_UV, 1.0);
    vec4 packed_factors = texture(u_metallic_roughness_texture, uv);
    s.metallic *= packed_factors.b;
    s.roughness *= packed_factors.g;
#endif
#ifdef NORMAL_UV
    uv = u_normal_texture_transform * vec3(vertex.NORMAL_UV, 1.0);
    vec3 mapped = 2.0 * texture(u_normal_texture, uv).xyz - 1.0;
    mapped.xy *= s.is_front ? vertex.factors.z : -vertex.factors.z;  // a bump's back is a dent
    s.normal = mapped_normal(mapped, normal, along_x, along_y, uv);
#endif
#ifdef OCCLUSION_UV
    uv = u_occlusion_texture_transform * vec3(vertex.OCCLUSION_UV, 1.0);
    s.occlusion = mix(1.0, texture(u_occlusion_texture, uv).r, vertex.factors.w);
#endif
#ifdef EMISSIVE_UV
    uv = u_emissive_texture_transform * vec3(vertex.EMISSIVE_UV, 1.0);
    s.emissive *= texture(u_emissive_texture, uv).rgb;
#endif
    return s;
}
#endif
