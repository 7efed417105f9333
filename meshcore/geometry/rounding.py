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


# ---- Frusta and cameras ----

#: Added to a plane's offset, as a share of it, so that a box that only touches the plane passes.
#: The plane comes from two matrix products and a normalisation, under 50 u64 if nothing cancels.
#: The rest is room for the cancellation in the depth planes.
PLANE_SLACK = 1e-12

#: How far a GPU can misplace a vertex, as a share of its distance from the eye: 1 roundoff to store
#: the position relative to the eye, 1 to store the camera's matrix, and 4 to apply it, is 6 u32.
GPU_DRIFT = 4e-7


# ---- Rays ----

#: How far a ray can seem to miss a box that holds a triangle which it hits, as a share of the box's
#: reach from the ray's origin. The slab test costs 5 roundoffs, and the triangle test moves a
#: vertex by 5 and an edge by 3 more, so 90 u64 leaves ample room.
RAY_ROUNDING = 1e-14


# ---- Culling and drawing a scene ----

#: What a float32 plane test can be off by, as a share of the boxes' reach from their origin:
#: 2 roundoffs to store the box and the plane and 7 for the dot product is 9 u32, here doubled.
PLANE_TEST_ROUNDING = 1.2e-6
