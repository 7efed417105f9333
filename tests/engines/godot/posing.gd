extends RefCounted
## Poses an imported scene. Node 7 of its file is named "n7x", and clip 2 "clip2".


## The scene's meshes, by their node's number.
static func meshes(scene: Node) -> Dictionary:
	var found := {}
	for mesh: MeshInstance3D in scene.find_children("n*x*", "MeshInstance3D", true, false):
		found[mesh.name.get_slice("x", 0).trim_prefix("n")] = mesh
	return found


static func pose(scene: Node, moment: Dictionary) -> void:
	if "clips" in moment:
		_play(scene, moment.clips, moment.get("additive", false))
	for node: String in moment.get("transforms", {}):
		_place(scene, "n%sx" % node, moment.transforms[node])
	var found := meshes(scene)
	for node: String in moment.get("weights", {}):
		for shape in found[node].get_blend_shape_count():
			found[node].set_blend_shape_value(shape, moment.weights[node][shape])


static func vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


## One [clip, time], or two and the amount of the second, mixed by an AnimationTree.
static func _play(scene: Node, clips: Array, is_additive: bool) -> void:
	var player: AnimationPlayer = scene.get_node("AnimationPlayer")
	if clips.size() == 1:
		player.play("clip%d" % clips[0][0])
		player.seek(clips[0][1], true)
		player.pause()
		return
	var graph := AnimationNodeBlendTree.new()
	graph.add_node("mix", AnimationNodeAdd2.new() if is_additive else AnimationNodeBlend2.new())
	graph.connect_node("output", 0, "mix")
	for input in 2:
		var source := AnimationNodeAnimation.new()
		source.animation = "clip%d" % clips[input][0]
		graph.add_node("source%d" % input, source)
		graph.add_node("seek%d" % input, AnimationNodeTimeSeek.new())
		graph.connect_node("seek%d" % input, 0, "source%d" % input)
		graph.connect_node("mix", input, "seek%d" % input)
	var tree := AnimationTree.new()
	tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	scene.add_child(tree)
	tree.anim_player = tree.get_path_to(player)
	tree.tree_root = graph
	tree.set("parameters/mix/%s_amount" % ("add" if is_additive else "blend"), clips[2])
	tree.advance(0.0)
	for input in 2:
		tree.set("parameters/seek%d/seek_request" % input, clips[input][1])
	tree.advance(0.0)


## `numbers` are a translation, an XYZW rotation and a scale.
static func _place(scene: Node, node_name: String, numbers: Array) -> void:
	var rotation := Quaternion(numbers[3], numbers[4], numbers[5], numbers[6]).normalized()
	for skeleton: Skeleton3D in scene.find_children("*", "Skeleton3D", true, false):
		for bone in skeleton.get_bone_count():
			if skeleton.get_bone_name(bone).begins_with(node_name):
				skeleton.set_bone_pose_position(bone, vector(numbers))
				skeleton.set_bone_pose_rotation(bone, rotation)
				skeleton.set_bone_pose_scale(bone, vector(numbers.slice(7)))
				return
	for node: Node3D in scene.find_children(node_name + "*", "Node3D", true, false):
		var is_skinned: bool = node is MeshInstance3D and node.skin != null
		if not is_skinned and not node is BoneAttachment3D:
			var basis := Basis(rotation) * Basis.from_scale(vector(numbers.slice(7)))
			node.transform = Transform3D(basis, vector(numbers))
