"""Bounds that hold at every instant of a clip. docs/clip-bounds.md gives the argument."""
