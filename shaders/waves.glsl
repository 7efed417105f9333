// Gerstner waves (Finch, "Effective Water Simulation from Physical Models", GPU Gems, 2004).
uniform float u_phase;   // turns: the sea repeats when this has grown by 1
uniform float u_period;  // metres: it also repeats this far along X and Z, so tiles can be instanced

// `crests` along X and Z, and `beats` in time, are whole numbers for each repeat.
vec3 wave(vec2 place, vec2 crests, float beats, float height) {
    float angle = 6.2831853 * (dot(crests, place) / u_period - beats * u_phase);
    vec2 sway = 0.55 * normalize(crests) * cos(angle);
    return height * vec3(sway.x, sin(angle), sway.y);
}

vec3 displace(vec3 position, vec3 normal) {
    return wave(position.xz, vec2(0.0, 1.0), 1.0, 0.95)
         + wave(position.xz, vec2(1.0, 1.0), 2.0, 0.4)
         + wave(position.xz, vec2(-2.0, 1.0), 2.0, 0.26)
         + wave(position.xz, vec2(3.0, 4.0), 3.0, 0.13);
}
