uniform mat4 u_clip_from_relative;
// In float32, clip depth cannot tell the far plane from a point well beyond it. Clipping against
// the plane itself keeps the GPU within the margin that the CPU culled with.
uniform vec4 u_far_plane;
