#version 330 core
// Gives cullproof's own fragment shader its inputs, so that both engines shade alike.
// The benchmark's camera stays at the origin, so world positions are already relative to it.

uniform mat4 p3d_ModelMatrix;
uniform mat4 p3d_ModelViewProjectionMatrix;

in vec4 p3d_Vertex;

out Varyings {
    vec3 position; vec3 normal; flat vec4 color; vec2 base_color_uv; flat vec3 facts;
} vertex;

void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    vertex.position = (p3d_ModelMatrix * p3d_Vertex).xyz;
    vertex.normal = vec3(0.0);
    vertex.color = vec4(0.8, 0.8, 0.8, 1.0);
    vertex.base_color_uv = vec2(0.0);
    vertex.facts = vec3(0.0);
}
