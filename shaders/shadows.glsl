// How much of the sun reaches a point, from 0 to 1. `position` is relative to the eye, and `normal`
// is the unit normal of the flat face, on the side that is being looked at.
float sun_visibility(vec3 position, vec3 normal) {
    return 1.0;
}
