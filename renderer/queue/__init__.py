"""From what a view kept to sorted batches of instances. No OpenGL."""
