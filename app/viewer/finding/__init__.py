"""The viewer for one finding of an audit: a mesh that an engine culls while it is in view."""
