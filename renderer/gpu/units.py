"""Which texture unit each sampler of the mesh shaders reads.

Beyond units 0 to 3 they come from the top of the 48 that OpenGL 3.3 guarantees, where they are
least likely to displace a texture that the caller left bound.
"""

TEXTURE_UNITS = {
    "u_texture": 0,
    "u_poses": 1,
    "u_influences": 2,
    "u_morphs": 3,
    "u_instances": 47,
    "u_instance_of_mesh": 46,
    "u_shadow_maps": 45,
    "u_metallic_roughness_texture": 44,
    "u_normal_texture": 43,
    "u_occlusion_texture": 42,
    "u_emissive_texture": 41,
}
#: For the textures of a `Displacement` and a `Shading`. Those from 4 to 31 stay the caller's.
USERS_UNITS = range(40, 31, -1)
LOW_UNIT_COUNT = 4
