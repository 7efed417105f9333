extends RefCounted
## Where Godot draws a mesh, and the box that it culls it by. Both are in world space.

const FAR = 4e6
const STEPS = 48


## Morphs and skins the engine's own arrays by the engine's own pose, as its shader does.
static func vertex_box(instance: MeshInstance3D) -> AABB:
	var palette := _palette(instance)
	var low := Vector3.INF
	var high := -Vector3.INF
	for surface in instance.mesh.get_surface_count():
		var arrays := instance.mesh.surface_get_arrays(surface)
		var points := _morphed(instance, surface, arrays[Mesh.ARRAY_VERTEX])
		if palette and arrays[Mesh.ARRAY_BONES]:
			points = _skinned(points, palette, arrays[Mesh.ARRAY_BONES], arrays[Mesh.ARRAY_WEIGHTS])
		for point in instance.global_transform * points:
			low = low.min(point)
			high = high.max(point)
	return AABB(low, high - low)


## [minimum, maximum], found by asking the renderer which half spaces the instance is in.
static func culling_box(instance: MeshInstance3D) -> Array:
	# The renderer's index loosens the box of an instance that moves, until it is added afresh.
	instance.visible = false
	instance.visible = true
	var corners := [[], []]
	for axis in 3:
		corners[0].append(-_farthest(instance, axis, -1.0))
		corners[1].append(_farthest(instance, axis, 1.0))
	return corners


static func _farthest(instance: MeshInstance3D, axis: int, direction: float) -> float:
	var inside := -FAR
	var outside := FAR
	for step in STEPS:
		var middle := (inside + outside) / 2.0
		if _is_in_half_space(instance, axis, direction, middle):
			inside = middle
		else:
			outside = middle
	return inside


static func _is_in_half_space(
	instance: MeshInstance3D, axis: int, direction: float, start: float
) -> bool:
	var scenario := instance.get_world_3d().scenario
	var box := AABB(-FAR * Vector3.ONE, 2.0 * FAR * Vector3.ONE)
	var found := PackedInt64Array()
	# A box's end is a float32 sum, so the half space is made of boxes that grow with distance.
	for depth: float in [1.0, 1e3, FAR]:
		var gap := depth / 1e4 if depth > 1.0 else 0.0
		box.position[axis] = start + gap if direction > 0.0 else -start - gap - depth
		box.size[axis] = depth
		found += RenderingServer.instances_cull_aabb(box, scenario)
	return instance.get_instance_id() in found


static func _palette(instance: MeshInstance3D) -> Array[Transform3D]:
	var palette: Array[Transform3D] = []
	if instance.skin:
		var skeleton: Skeleton3D = instance.get_node(instance.skeleton)
		for bind in instance.skin.get_bind_count():
			var bone := skeleton.find_bone(instance.skin.get_bind_name(bind))
			palette.append(skeleton.get_bone_global_pose(bone) * instance.skin.get_bind_pose(bind))
	return palette


static func _morphed(
	instance: MeshInstance3D, surface: int, base: PackedVector3Array
) -> PackedVector3Array:
	var points := base.duplicate()
	var shapes := instance.mesh.surface_get_blend_shape_arrays(surface)
	for shape in instance.get_blend_shape_count():
		var weight := instance.get_blend_shape_value(shape)
		var targets: PackedVector3Array = shapes[shape][Mesh.ARRAY_VERTEX]
		for vertex in points.size() if weight else 0:
			points[vertex] += (targets[vertex] - base[vertex]) * weight
	return points


static func _skinned(
	points: PackedVector3Array,
	palette: Array[Transform3D],
	binds: PackedInt32Array,
	weights: PackedFloat32Array
) -> PackedVector3Array:
	var posed := PackedVector3Array()
	posed.resize(points.size())
	posed.fill(Vector3.ZERO)
	@warning_ignore("integer_division")
	var slot_count := binds.size() / points.size()
	for slot in binds.size():
		if weights[slot]:
			@warning_ignore("integer_division")
			var vertex := slot / slot_count
			posed[vertex] += palette[binds[slot]] * points[vertex] * weights[slot]
	return posed
