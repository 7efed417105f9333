@tool
extends RefCounted
## How far each bind of a skin can stretch and carry a mesh, however the bones are turned.
##
## Everything is in the skeleton's space, which is also that of Extra Cull Margin. A rig that is
## scaled by 0.01 or 100 has that scale in its bind poses or its bones, and so in these numbers.

const ClipRanges = preload("clip_ranges.gd")

## For each bind, the most that it can lengthen a vector of the mesh.
var stretches := PackedFloat32Array()
## The farthest that any bind can put the mesh's origin from the skeleton's.
var distance := 0.0

var _skeleton: Skeleton3D
var _clips: ClipRanges
# For each bone so far, its largest scale (x) and its farthest distance (y).
var _bones := {-1: Vector2(1.0, 0.0)}


func _init(skeleton: Skeleton3D, skin: Skin, clips: ClipRanges, extra_scale: float) -> void:
	_skeleton = skeleton
	_clips = clips
	for bind in skin.get_bind_count():
		var bone_name := skin.get_bind_name(bind)
		var bone := skeleton.find_bone(bone_name) if bone_name else skin.get_bind_bone(bind)
		var reach := _bone_reach(bone) * extra_scale
		var pose := skin.get_bind_pose(bind)
		stretches.append(reach.x * _largest_stretch(pose.basis))
		distance = maxf(distance, reach.y + reach.x * pose.origin.length())


## Scales multiply down a chain of bones, and distances add.
func _bone_reach(bone: int) -> Vector2:
	var chain := [bone]
	while chain.back() not in _bones:
		chain.append(_skeleton.get_bone_parent(chain.back()))
	var reach: Vector2 = _bones[chain.pop_back()]
	chain.reverse()
	for link: int in chain:
		var bone_name := _skeleton.get_bone_name(link)
		var scale := _clips.largest_scale(_skeleton, bone_name)
		var length := _clips.largest_distance(_skeleton, bone_name)
		for pose: Transform3D in [_skeleton.get_bone_rest(link), _skeleton.get_bone_pose(link)]:
			scale = maxf(scale, _largest_stretch(pose.basis))
			length = maxf(length, pose.origin.length())
		reach = Vector2(reach.x * scale, reach.y + reach.x * length)
		_bones[link] = reach
	return reach


## An upper bound, by Gershgorin's theorem, that is exact unless the basis is sheared.
static func _largest_stretch(basis: Basis) -> float:
	var bounds := []
	for square: Basis in [basis.transposed() * basis, basis * basis.transposed()]:
		var sums := square.x.abs() + square.y.abs() + square.z.abs()
		bounds.append(sums[sums.max_axis_index()])
	return sqrt(bounds.min())
