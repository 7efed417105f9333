// What the vertex stage hands on, through the geometry stage if there is one.
// Positions are relative to the camera, so float32 is enough however far from the origin it is.
#if defined(COLORS_RGB) || defined(COLORS_RGBA)
#define COLOR smooth vec4
#else
#define COLOR flat vec4
#endif
// `facts` are the slot, the part and the alpha cutoff.
#define SURFACE { vec3 position; vec3 normal; COLOR color; vec2 uv; flat vec3 facts; }

uniform mat4 u_clip_from_relative;
// In float32, clip depth cannot tell the far plane from a point well beyond it. Clipping against
// the plane itself keeps the GPU within the margin that the CPU culled with.
uniform vec4 u_far_plane;
