// The members of the block that the vertex stage hands on, through the geometry stage if there is
// one. The linker drops those that the fragment stage does not read.

vec3 position;  // relative to the eye, so float32 is enough however far from the origin that is
vec3 normal;    // toward the side from which the triangle runs counter-clockwise on screen
#if defined(COLORS_RGB) || defined(COLORS_RGBA)
vec4 color;
#else
flat vec4 color;
#endif
vec2 base_color_uv;
// The slot, the part, and the alpha cutoff. With BACK_THEN_FRONT the first is instead 1 if this copy
// draws the triangles that run counter-clockwise on screen, and -1 if it draws the others.
flat vec3 facts;

#ifdef WHOLE_MATERIAL
vec2 uv;
vec2 uv1;
flat vec4 factors;   // metallic, roughness, normal scale, occlusion strength
flat vec3 emissive;
flat float winding;  // -1 if mirroring has made the front run clockwise on screen, or else 1
#endif

#ifdef SHADING
#define DECLARE_VARYING(interpolation, type, name) interpolation type name;
EACH_ATTRIBUTE(DECLARE_VARYING)
#endif
