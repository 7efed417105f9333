"""The passes of a frame. Each draws one queue into one target."""
