"""Node hierarchies and the clips that move them, evaluated for many poses at once."""
