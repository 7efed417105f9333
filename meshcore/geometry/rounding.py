"""Every pad that makes rounding err outward, each with its derivation.

Below, u32 = 6e-8 and u64 = 1.1e-16 are the unit roundoffs of float32 and float64: the most that one
operation can be off by, as a share of its result. A dot product of n terms is off by at most about
n roundoffs of the sum of the terms' sizes (Higham, "Accuracy and Stability of Numerical
Algorithms", section 3.1). Each pad has a test that fails when the pad is zero.
"""

import numpy as np

# ---- Boxes ----

#: What a vertex shader's float32 arithmetic can add to a position, as a share of the coordinates
#: that it works with. Storing a matrix costs 1 roundoff and applying it 4. A vertex meets at most
#: a joint blend, its instance matrix and the camera's, which with the blend's own sum is under
#: 24 u32 = 1.4e-6.
GPU_ROUNDING = 2e-6

#: The same for float64 on the CPU. A box costs 3 roundoffs to build and 5 for each matrix that it
#: passes through, so 90 u64 leaves room for a chain of 17.
CPU_ROUNDING = 1e-14

#: What `Bounds` adds to a radius or a transformed box: a 4-term dot product, then a sum and a
#: difference, is under 16 u64.
BOUNDS_ROUNDING = 8 * float(np.finfo(np.float64).eps)


# ---- Joint boxes ----
# A vertex shader finds a skinned vertex as `vertex @ (offset @ joint)` in float32, relative to an
# anchor on the part. Its error grows with the terms of that sum, which can be far larger than the
# box: they are the vertex's own coordinates, and the joint's distance from the anchor.

#: Added to each joint's box, and to each morph target's, as a share of the coordinates that cancel:
#: the largest vertex coordinate under the offset matrix, plus the box's distance from its joint.
#: Storing the matrix costs 1 roundoff, the weights 1, applying the matrix 4, and each of up to
#: 8 influences and 16 active morph targets 1 more: 30 u32 = 1.8e-6 if every one errs the same way.
JOINT_BOX_ROUNDING = 2e-6

#: Added to a posed part's box, as a share of its largest half size. The anchor is one of the part's
#: joints, so the others are up to two half sizes from it. Storing that distance, the weights and
#: the sum of 8 influences cost 11 roundoffs of it, which is 22 u32 = 1.3e-6 of a half size.
PART_BOX_ROUNDING = 2e-6


# ---- Frusta and cameras ----

#: Added to a plane's offset, as a share of it, so that a box that only touches the plane passes.
#: The plane comes from two matrix products and a normalisation, under 50 u64 if nothing cancels.
#: The rest is room for the cancellation in the depth planes.
PLANE_SLACK = 1e-12

#: How far a GPU can misplace a vertex, as a share of its distance from the eye: 1 roundoff to store
#: the position relative to the eye, 1 to store the camera's matrix, and 4 to apply it, is 6 u32.
GPU_DRIFT = 4e-7

#: How far beyond the near or far plane a GPU can still draw a vertex, as a share of its distance
#: from the eye: the 6 roundoffs above, and 2 more for the plane's offset, are 8 u32.
DEPTH_CLIP_ROUNDING = 5e-7


# ---- Rays ----

#: How far a ray can seem to miss a box that holds a triangle which it hits, as a share of the
#: coordinates of box and origin. The slab test costs 5 roundoffs, and the triangle test moves a
#: vertex by 5 and an edge by 3 more, so 90 u64 leaves ample room.
RAY_ROUNDING = 1e-14


# ---- Culling and drawing a scene ----

#: What a float32 plane test can be off by, as a share of the boxes' reach from their origin:
#: 2 roundoffs to store the box and the plane and 7 for the dot product is 9 u32, here doubled.
PLANE_TEST_ROUNDING = 1.2e-6

#: What float32 can misjudge a squared distance by when it is multiplied out, as a share of the
#: square of the reach of point and eye. Storing the terms and their weights costs 2 roundoffs and
#: their sum 5, of terms that add up to twice that square. That is 14 u32, here doubled.
WATCHED_LEVEL_ROUNDING = 2e-6

#: The least that such a reach counts for, as a share of a box's half size. Float64 puts a face off
#: by 3 roundoffs of the half size, and so a squared distance by 6 u64 of that times the reach. Half
#: of the pad above covers it from a share of 7e-10.
WATCHED_FACE_ROUNDING = 1e-8

#: What float32 can misjudge the distance from a box to a switch by, as a share of the reach of box
#: and eye from their origin. Storing and subtracting them costs 4 roundoffs, a length 3, and the
#: distance at which a screen size is reached 8. That is 15 u32, here doubled.
ROUGH_LEVEL_ROUNDING = 2e-6

#: How far from a visible point its shadow lookup can read, in texels of the shadow map: the lift
#: along the normal is at most 2.93, and the filter reaches 2 along each axis, or 2.83 in all.
SHADOW_FILTER_TEXELS = 6.0

#: How far beyond a box's projection it can touch a sample, in pixels. A rasteriser snaps vertices
#: to as little as 1/16 of a pixel, and the float32 projection of a point in a picture 16,384 wide
#: is off by under 1/100. Which pixel holds a sample is then exact, so the rest is room.
OCCLUSION_PIXELS = 0.25

#: How much nearer than its box a fragment's window depth can come out, where 0 to 1 is the whole
#: range. Clip z and w cost 6 roundoffs each, the division and the viewport 3, interpolation 6, and
#: storing both depths in 24 bits 2. That is 23 u32 = 1.4e-6.
OCCLUSION_DEPTH_ROUNDING = 2e-6


# ---- Whole-clip proofs and the audit ----


def chain_rounding(depth: int) -> float:
    """What float64 can be off by in a vertex posed through `depth` links, as a share of its terms.

    A link costs about 20 roundoffs to sample and turn into a matrix and 5 to apply, which is well
    under CPU_ROUNDING. Morphing and skinning count as one link each.
    """
    return CPU_ROUNDING * (depth + 2)


def posing_rounding(term_count: int) -> float:
    """What a shader's morphing and skinning can add, as a share of the summed size of its terms.

    GPU_ROUNDING covers the matrices. Each of `term_count` morph targets and influences adds one
    more term to a sum, which costs up to 1 u32 of the whole; a weight stored as float32 and its
    product cost 1 u32 each of that term alone, which is within GPU_ROUNDING.
    """
    return GPU_ROUNDING + term_count * float(np.finfo(np.float32).eps) / 2


#: A proven box is widened by GPU_ROUNDING of its coordinates, so that it still holds when stored as
#: float32. That may use up this share of the tolerance and no more, so the box stays as tight as
#: was asked. Culling needs more room, which `posing_rounding` gives.
FLOAT32_SHARE_OF_TOLERANCE = 0.1

#: What another engine's arithmetic can add to a printed fix, as a share of its diagonal. Engines
#: use quaternions as they are stored. One in 16 bits has a length within 3e-5 of 1, and so scales
#: by up to 6e-5; this leaves room for a chain of 16 such joints, all erring the same way.
ENGINE_ROUNDING = 1e-3

#: How far Godot can pull a skinned vertex toward its skeleton's origin, as a share of its distance
#: from there. It rounds up to 8 weights down to 16 bits, so together they lose under 8 / 65535.
GODOT_WEIGHT_ROUNDING = 8 / 65535
