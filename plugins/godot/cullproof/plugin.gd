@tool
extends EditorPlugin
## Runs the import step on every 3D scene that the editor imports.

const ImportStep = preload("import_step.gd")
const Settings = preload("settings.gd")

const MENU_ITEM = "Reimport 3D Scenes (cullproof)"

var _step := ImportStep.new()


func _enter_tree() -> void:
	Settings.register()
	add_scene_post_import_plugin(_step)
	add_tool_menu_item(MENU_ITEM, reimport_scenes)


func _exit_tree() -> void:
	remove_tool_menu_item(MENU_ITEM)
	remove_scene_post_import_plugin(_step)


## For models that were imported before the add-on was enabled, or before a setting changed.
func reimport_scenes() -> void:
	var files := get_editor_interface().get_resource_filesystem()
	files.reimport_files(_imported_scenes(files.get_filesystem()))


func _imported_scenes(folder: EditorFileSystemDirectory) -> PackedStringArray:
	var paths := PackedStringArray()
	for index in folder.get_file_count():
		var path := folder.get_file_path(index)
		var is_scene := folder.get_file_type(index) == &"PackedScene"
		if is_scene and FileAccess.file_exists(path + ".import"):
			paths.append(path)
	for index in folder.get_subdir_count():
		paths.append_array(_imported_scenes(folder.get_subdir(index)))
	return paths
