"""A generated city. `city.City` builds it into a scene with no OpenGL, and `screen` shows it."""
