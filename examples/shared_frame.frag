#version 330 core
in vec3 position;
out vec4 color;

void main() {
    vec3 hue = mix(vec3(0.25, 0.6, 1.0), vec3(0.95, 0.4, 0.9), position.y / 1.7);
    color = vec4(hue * (0.75 + 0.3 * position.z), 1.0);
}
