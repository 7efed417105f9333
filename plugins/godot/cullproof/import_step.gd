@tool
extends EditorScenePostImportPlugin

const Margins = preload("margins.gd")
const OwnMeshes = preload("own_meshes.gd")
const Settings = preload("settings.gd")


func _post_process(scene: Node) -> void:
	Margins.apply(scene)
	if Settings.wants_own_meshes():
		OwnMeshes.apply(scene)
