"""What a model is made of: parts, primitives, skins, materials and textures."""
