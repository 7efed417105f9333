"""Deciding what to draw, and explaining the decision. Nothing here needs OpenGL."""
