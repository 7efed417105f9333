@tool
extends RefCounted
## The extremes that a scene's own animations reach, for each blend shape and bone.

# Keyed by [node, the name of a blend shape or a bone].
var _weights := {}
var _scales := {}
var _distances := {}


func _init(scene: Node) -> void:
	for player: AnimationPlayer in scene.find_children("*", "AnimationPlayer", true, false):
		var root := player.get_node_or_null(player.root_node)
		for clip in player.get_animation_list() if root else PackedStringArray():
			var animation := player.get_animation(clip)
			for track in animation.get_track_count():
				_read_track(root, animation, track)


## The lowest (x) and highest (y) weight of a blend shape, or 0 for both.
func weight_range(mesh: MeshInstance3D, shape: String) -> Vector2:
	return _weights.get([mesh, shape], Vector2.ZERO)


## The largest scale that a bone has along any axis, relative to its parent, or 0.
func largest_scale(skeleton: Skeleton3D, bone: String) -> float:
	return _scales.get([skeleton, bone], 0.0)


## The farthest that a bone is from its parent, or 0.
func largest_distance(skeleton: Skeleton3D, bone: String) -> float:
	return _distances.get([skeleton, bone], 0.0)


func _read_track(root: Node, animation: Animation, track: int) -> void:
	var type := animation.track_get_type(track)
	if (
		type
		not in [Animation.TYPE_BLEND_SHAPE, Animation.TYPE_SCALE_3D, Animation.TYPE_POSITION_3D]
	):
		return
	var path := animation.track_get_path(track)
	if path.get_subname_count() == 0:
		return
	var target := [root.get_node_or_null(path), String(path.get_concatenated_subnames())]
	for key in animation.track_get_key_count(track):
		var value: Variant = animation.track_get_key_value(track, key)
		if type == Animation.TYPE_BLEND_SHAPE:
			var known: Vector2 = _weights.get(target, Vector2.ZERO)
			_weights[target] = Vector2(minf(known.x, value), maxf(known.y, value))
		elif type == Animation.TYPE_SCALE_3D:
			var sizes: Vector3 = value.abs()
			_scales[target] = maxf(_scales.get(target, 0.0), sizes[sizes.max_axis_index()])
		else:
			_distances[target] = maxf(_distances.get(target, 0.0), value.length())
