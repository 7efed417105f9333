extends SceneTree
## Prints the least seconds that the add-on's margins take for one glTF file, then Godot's own
## reading of it. The editor's whole import, with its levels of detail and saving, takes longer.

const Margins = preload("addons/cullproof/margins.gd")


func _initialize() -> void:
	var bytes := FileAccess.get_file_as_bytes(OS.get_cmdline_user_args()[0])
	var ours := INF
	var theirs := INF
	for turn in 3:
		var start := Time.get_ticks_usec()
		var document := GLTFDocument.new()
		var state := GLTFState.new()
		document.append_from_buffer(bytes, "", state)
		var scene := document.generate_scene(state)
		var read := Time.get_ticks_usec()
		Margins.apply(scene)
		ours = minf(ours, (Time.get_ticks_usec() - read) / 1e6)
		theirs = minf(theirs, (read - start) / 1e6)
		scene.free()
	print("seconds: %f %f" % [ours, theirs])
	quit()
