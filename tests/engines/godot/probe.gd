extends SceneTree
## Answers requests.json in answers.json, one answer for each request. project.py describes both.

const Posing = preload("posing.gd")
const Measuring = preload("measuring.gd")

# Large enough that nothing in a test is culled, and small enough to keep depth precise.
const CULLING_OFF = 1000.0


func _initialize() -> void:
	await process_frame
	var answers := []
	for request: Dictionary in JSON.parse_string(FileAccess.get_file_as_string("requests.json")):
		answers.append(await _answer(request))
	var file := FileAccess.open("answers.json", FileAccess.WRITE)
	file.store_string(JSON.stringify(answers, "", false, true))
	file.close()
	quit()


func _answer(request: Dictionary) -> Variant:
	if not ResourceLoader.exists(request.scene) or not load(request.scene):
		return null
	var packed := _prepared(load(request.scene), request)
	var answer := {"moments": [], "margins": {}, "scripts": 0, "own_meshes": 0}
	for moment: Dictionary in request.moments:
		var earlier: Node = packed.instantiate() if "after" in moment else Node.new()
		root.add_child(earlier)
		Posing.pose(earlier, moment.get("after", {}))
		var scene: Node3D = packed.instantiate()
		root.add_child(scene)
		answer.moments.append(await _measure(scene, moment))
		var meshes := Posing.meshes(scene)
		for node: String in meshes:
			answer.margins[node] = meshes[node].extra_cull_margin
		answer.own_meshes = (
			meshes.values().filter(func(m): return m.mesh.resource_local_to_scene).size()
		)
		answer.scripts = scene.find_children("*").filter(func(n): return n.get_script()).size()
		scene.free()
		earlier.free()
	return answer


## Everything is measured on copies of a saved scene, which is what a game would spawn.
func _prepared(imported: PackedScene, request: Dictionary) -> PackedScene:
	if "fixes" not in request and "unshared" not in request:
		return imported
	var scene := imported.instantiate()
	var meshes := Posing.meshes(scene)
	for node: String in request.get("fixes", {}):
		_run_as_script(meshes[node], request.fixes[node])
	for instance: MeshInstance3D in meshes.values() if "unshared" in request else []:
		instance.mesh = instance.mesh.duplicate()
	var packed := PackedScene.new()
	packed.pack(scene)
	scene.free()
	return packed


func _run_as_script(mesh: MeshInstance3D, statements: String) -> void:
	var script := GDScript.new()
	script.source_code = "extends MeshInstance3D\nfunc fix():\n" + statements.indent("\t")
	script.reload()
	mesh.set_script(script)
	mesh.call("fix")
	mesh.set_script(null)


func _measure(scene: Node3D, moment: Dictionary) -> Dictionary:
	if "view" in moment:
		return await _compare_pixels(scene, moment)
	Posing.pose(scene, moment)
	await process_frame
	await process_frame
	var result := {}
	var meshes := Posing.meshes(scene)
	for node: String in meshes:
		result[node] = {
			"vertices": _corners(Measuring.vertex_box(meshes[node])),
			"culled_by": Measuring.culling_box(meshes[node]),
		}
	return result


## The first frame after a jump from rest, against the same frame with culling off.
func _compare_pixels(scene: Node3D, moment: Dictionary) -> Dictionary:
	var view: Dictionary = moment.view
	var camera := Camera3D.new()
	scene.add_child(camera)
	camera.look_at_from_position(Posing.vector(view.eye), Posing.vector(view.target))
	camera.fov = 20.0
	if "lamp" in view:
		_add_lamp_and_wall(scene, Posing.vector(view.lamp), Posing.vector(view.target))
	await _picture()
	Posing.pose(scene, moment)
	var culled := await _picture()
	var drawn := root.get_render_info(
		root.RENDER_INFO_TYPE_VISIBLE, root.RENDER_INFO_OBJECTS_IN_FRAME
	)
	for mesh: MeshInstance3D in Posing.meshes(scene).values():
		mesh.extra_cull_margin += CULLING_OFF / mesh.global_basis.get_scale().x
	var whole := await _picture()
	var differing := 0
	for y in whole.get_height():
		for x in whole.get_width():
			differing += int(whole.get_pixel(x, y) != culled.get_pixel(x, y))
	return {"differing_pixels": differing, "objects_drawn": drawn}


## A narrow spot light that shines on a wall at `target`.
func _add_lamp_and_wall(scene: Node3D, position: Vector3, target: Vector3) -> void:
	var lamp := SpotLight3D.new()
	scene.add_child(lamp)
	lamp.look_at_from_position(position, target)
	lamp.shadow_enabled = true
	lamp.spot_angle = 10.0
	lamp.spot_range = 2.0 * position.distance_to(target)
	lamp.spot_attenuation = 0.0
	var wall := MeshInstance3D.new()
	scene.add_child(wall)
	wall.mesh = BoxMesh.new()
	wall.position = target


func _picture() -> Image:
	await RenderingServer.frame_post_draw
	return root.get_texture().get_image()


func _corners(box: AABB) -> Array:
	return [[box.position.x, box.position.y, box.position.z], [box.end.x, box.end.y, box.end.z]]
