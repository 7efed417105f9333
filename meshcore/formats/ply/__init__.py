"""PLY, binary and ASCII."""
