"""GLSL 330 sources, installed as `renderer.shaders`."""
