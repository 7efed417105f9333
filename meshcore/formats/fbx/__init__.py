"""FBX, binary and ASCII, through ufbx.

`extract.py` runs ufbx in a child process and returns the plain `records`. The other modules build a
model from those, and never import ufbx.
"""
