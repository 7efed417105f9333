@tool
extends EditorPlugin


func _ready() -> void:
	var files := get_editor_interface().get_resource_filesystem()
	await get_tree().create_timer(1.0).timeout
	while files.is_scanning():
		await get_tree().process_frame
	for menu: PopupMenu in get_tree().root.find_children("*", "PopupMenu", true, false):
		for index in menu.item_count:
			if menu.get_item_text(index).ends_with("(cullproof)"):
				menu.index_pressed.emit(index)
	get_tree().quit()
