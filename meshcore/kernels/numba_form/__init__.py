"""The kernels as loops that Numba compiles. Importing a module here compiles it.

There is no fast-math: the pads assume IEEE rounding, and an empty box is NaN. Compiled code checks
no index, so each kernel checks the sizes and numbers that it is given before it uses them. Numba's
disk cache notices changes only to a kernel's own file, so compiled code never calls across files.
"""
