@tool
extends RefCounted
## The add-on's project settings.

enum OwnMeshes { WITH_COMPATIBILITY, ALWAYS, NEVER }

const LOWEST_WEIGHT = "cullproof/import/lowest_blend_weight"
const HIGHEST_WEIGHT = "cullproof/import/highest_blend_weight"
const BONE_SCALE = "cullproof/import/extra_bone_scale"
const OWN_MESHES = "cullproof/import/own_mesh_per_copy"

const DEFAULTS = {
	LOWEST_WEIGHT: -1.0,
	HIGHEST_WEIGHT: 1.0,
	BONE_SCALE: 1.0,
	OWN_MESHES: OwnMeshes.WITH_COMPATIBILITY,
}
const HINTS = {
	LOWEST_WEIGHT: [PROPERTY_HINT_RANGE, "-4,0,0.01,or_less"],
	HIGHEST_WEIGHT: [PROPERTY_HINT_RANGE, "0,4,0.01,or_greater"],
	BONE_SCALE: [PROPERTY_HINT_RANGE, "1,4,0.01,or_greater"],
	OWN_MESHES: [PROPERTY_HINT_ENUM, "With the Compatibility Renderer,Always,Never"],
}


## Shows the settings in the editor. One that keeps its default is not written to project.godot.
static func register() -> void:
	for setting: String in DEFAULTS:
		if not ProjectSettings.has_setting(setting):
			ProjectSettings.set_setting(setting, DEFAULTS[setting])
		ProjectSettings.set_initial_value(setting, DEFAULTS[setting])
		ProjectSettings.set_as_basic(setting, true)
		var info := {"name": setting, "type": typeof(DEFAULTS[setting])}
		info.merge({"hint": HINTS[setting][0], "hint_string": HINTS[setting][1]})
		ProjectSettings.add_property_info(info)


## The lowest (x) and highest (y) blend weight to allow for. The range always includes 0.
static func weight_range() -> Vector2:
	var ends := [0.0, _number(LOWEST_WEIGHT), _number(HIGHEST_WEIGHT)]
	return Vector2(ends.min(), ends.max())


## How much more a game may scale a bone than its rest pose and its own clips do.
static func extra_bone_scale() -> float:
	return maxf(_number(BONE_SCALE), 1.0)


## Whether each copy of a skinned mesh needs a mesh resource of its own.
static func wants_own_meshes() -> bool:
	var choice := int(_number(OWN_MESHES))
	if choice != OwnMeshes.WITH_COMPATIBILITY:
		return choice == OwnMeshes.ALWAYS
	var method := "rendering/renderer/rendering_method"
	return "gl_compatibility" in [method, method + ".mobile"].map(ProjectSettings.get_setting)


static func _number(setting: String) -> float:
	var value: Variant = ProjectSettings.get_setting(setting, DEFAULTS[setting])
	if (value is float or value is int) and is_finite(value):
		return value
	push_error("cullproof: %s must be a number, not %s." % [setting, var_to_str(value)])
	return DEFAULTS[setting]
