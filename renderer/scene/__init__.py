"""What a scene holds: a table of objects, and the styles that they share."""
