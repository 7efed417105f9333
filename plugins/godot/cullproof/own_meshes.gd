@tool
extends RefCounted
## Gives each skinned instance a mesh of its own, in every copy of a scene.
##
## The Compatibility renderer keeps a skinned mesh's box with the mesh, and reuses it for any
## skeleton that has been posed equally often. So copies that share a mesh, and that are animated in
## every frame, are all culled by the pose of the first. No margin can make up for that.


static func apply(scene: Node) -> void:
	var seen := {}
	for instance: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
		var mesh := instance.mesh
		# A mesh that the import saves to a file is there to be shared.
		if not instance.skin or not mesh or not mesh.is_built_in():
			continue
		instance.mesh = mesh.duplicate() if mesh in seen else mesh
		instance.mesh.resource_local_to_scene = true
		seen[mesh] = true
