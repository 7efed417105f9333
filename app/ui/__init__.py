"""Dear ImGui: its backend, its look, and the widgets that panels share."""
