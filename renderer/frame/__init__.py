"""Preparing a frame: pinned meshes, poses and world boxes, which all its views share."""
