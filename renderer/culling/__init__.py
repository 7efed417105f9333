"""The tests that decide what a view draws. Each both culls and explains. No OpenGL."""
