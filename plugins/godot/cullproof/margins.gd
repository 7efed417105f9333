@tool
extends RefCounted
## Works out the Extra Cull Margin that each mesh of a scene needs.
##
## Godot bounds a skinned mesh by one box per bone, which leaves out its blend shapes, and any other
## mesh by each of its blend shapes alone at a weight of 1. The margin is added to those boxes in
## every frame, so it only has to cover how far blend shapes can move a vertex beyond them.

const ClipRanges = preload("clip_ranges.gd")
const Settings = preload("settings.gd")
const SkinReach = preload("skin_reach.gd")

## The largest margin that the inspector offers, which in effect turns culling off.
const NEVER_CULL = 16384.0
## Godot rounds up to 8 weights down to 16 bits, so together they lose under 8 / 65535. A vertex
## whose weights are further than this from a sum of 1 was not properly weighted in the file.
const WEIGHT_ROUNDING = 2e-4
## Room for float32 arithmetic here and on the GPU, as a share of the margin. A sum of n blend
## shapes is off by at most n times 6e-8 of its terms, so this covers over 10,000 of them.
const FLOAT_ROUNDING = 1e-3


## Raises the margin of each MeshInstance3D in a scene, as far as it needs. It never lowers one.
static func apply(scene: Node) -> void:
	var clips := ClipRanges.new(scene)
	var instances := scene.find_children("*", "MeshInstance3D", true, false)
	if scene is MeshInstance3D:
		instances.append(scene)
	for instance: MeshInstance3D in instances:
		if not instance.mesh is ArrayMesh:
			continue
		var margin := _margin(instance, clips) * (1.0 + FLOAT_ROUNDING)
		if not is_finite(margin):
			var place := "%s/%s" % [scene.name, scene.get_path_to(instance)]
			push_warning(
				(
					"cullproof: %s has vertices with no weight, or with negative weights. " % place
					+ "No box can follow those, so it is never culled. Mend its weights."
				)
			)
			margin = NEVER_CULL / minf(_smallest_scale(instance), 1.0)
		instance.extra_cull_margin = maxf(instance.extra_cull_margin, margin)


## In the instance's own space. INF if no margin holds in every pose.
static func _margin(instance: MeshInstance3D, clips: ClipRanges) -> float:
	var mesh: ArrayMesh = instance.mesh
	var reach := _skin_reach(instance, clips)
	if not reach and mesh.get_blend_shape_count() == 0:
		return 0.0
	var ranges := _weight_ranges(instance, clips)
	var margin := 0.0
	for surface in mesh.get_surface_count():
		var arrays := mesh.surface_get_arrays(surface)
		var offsets := _offset_boxes(mesh, surface, arrays[Mesh.ARRAY_VERTEX], ranges)
		if not reach:
			margin = maxf(margin, _rigid_margin(mesh.get_aabb(), arrays, offsets))
		elif arrays[Mesh.ARRAY_BONES] == null:
			for vertex in offsets[0].size():
				margin = maxf(margin, (offsets[0][vertex].abs() + offsets[1][vertex]).length())
		else:
			margin = maxf(margin, _skinned_margin(reach, arrays, offsets))
	return margin


static func _skin_reach(instance: MeshInstance3D, clips: ClipRanges) -> SkinReach:
	var path := instance.skeleton
	var skeleton := null if path.is_empty() else instance.get_node_or_null(path) as Skeleton3D
	var mesh: ArrayMesh = instance.mesh
	var has_bones := func(surface: int) -> bool:
		return mesh.surface_get_format(surface) & Mesh.ARRAY_FORMAT_BONES != 0
	if not skeleton or not range(mesh.get_surface_count()).any(has_bones):
		return null
	var skin := instance.skin if instance.skin else skeleton.create_skin_from_rest_transforms()
	return SkinReach.new(skeleton, skin, clips, Settings.extra_bone_scale())


## For each blend shape, the project's range, widened to the weights that the scene itself uses.
static func _weight_ranges(instance: MeshInstance3D, clips: ClipRanges) -> PackedVector2Array:
	var mesh: ArrayMesh = instance.mesh
	var allowed := Settings.weight_range()
	var ranges := PackedVector2Array()
	for shape in mesh.get_blend_shape_count():
		var played := clips.weight_range(instance, mesh.get_blend_shape_name(shape))
		var ends := [
			allowed.x, allowed.y, played.x, played.y, instance.get_blend_shape_value(shape)
		]
		ranges.append(Vector2(ends.min(), ends.max()))
	return ranges


## For each vertex, the centre [0] and the half size [1] of the box of all its possible offsets.
static func _offset_boxes(
	mesh: ArrayMesh, surface: int, vertices: PackedVector3Array, ranges: PackedVector2Array
) -> Array[PackedVector3Array]:
	var centers := PackedVector3Array()
	centers.resize(vertices.size())
	centers.fill(Vector3.ZERO)
	var halves := centers.duplicate()
	# An imported blend shape holds positions, not offsets.
	var base := 1.0 if mesh.blend_shape_mode == Mesh.BLEND_SHAPE_MODE_NORMALIZED else 0.0
	var shapes := mesh.surface_get_blend_shape_arrays(surface)
	for shape in shapes.size():
		var targets: PackedVector3Array = shapes[shape][Mesh.ARRAY_VERTEX]
		if base and targets == vertices:
			continue
		var middle := (ranges[shape].x + ranges[shape].y) / 2.0
		var half := (ranges[shape].y - ranges[shape].x) / 2.0
		for vertex in vertices.size():
			var offset := targets[vertex] - vertices[vertex] * base
			centers[vertex] += offset * middle
			halves[vertex] += offset.abs() * half
	return [centers, halves]


## How far any vertex can be past a face of the mesh's box.
static func _rigid_margin(box: AABB, arrays: Array, offsets: Array[PackedVector3Array]) -> float:
	var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var margin := 0.0
	for vertex in vertices.size():
		var from_center := vertices[vertex] + offsets[0][vertex] - box.get_center()
		var past := from_center.abs() + offsets[1][vertex] - box.size / 2.0
		margin = maxf(margin, past[past.max_axis_index()])
	return margin


## A bone may turn an offset any way, so it is the offset's length that counts.
static func _skinned_margin(
	reach: SkinReach, arrays: Array, offsets: Array[PackedVector3Array]
) -> float:
	var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var binds: PackedInt32Array = arrays[Mesh.ARRAY_BONES]
	var weights: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS]
	var stretches := reach.stretches
	@warning_ignore("integer_division")
	var slot_count := binds.size() / vertices.size()
	var margin := 0.0
	for vertex in vertices.size():
		var lost := 1.0
		var stretch := 0.0
		for slot in range(vertex * slot_count, (vertex + 1) * slot_count):
			if weights[slot] > 0.0 and binds[slot] < stretches.size():
				lost -= weights[slot]
				stretch += weights[slot] * stretches[binds[slot]]
		if absf(lost) > WEIGHT_ROUNDING:
			return INF
		var offset := offsets[0][vertex].abs() + offsets[1][vertex]
		# Weight that is lost to rounding pulls the vertex toward the skeleton's origin.
		var pull := absf(lost) * (reach.distance + stretch * vertices[vertex].length())
		margin = maxf(margin, stretch * offset.length() + pull)
	return margin


## From an instance's own space into its scene's. A scale of zero counts as 1.
static func _smallest_scale(instance: Node3D) -> float:
	var basis := Basis.IDENTITY
	var node: Node = instance
	while node is Node3D:
		basis = (node as Node3D).basis * basis
		node = node.get_parent()
	var sizes := basis.get_scale().abs()
	var smallest := sizes[sizes.min_axis_index()]
	return smallest if smallest > 0.0 else 1.0
