"""The model viewer. `playback` and `subject` hold its state, and need no window or OpenGL."""
