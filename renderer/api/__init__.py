"""`Scene` and its handles: they check their arguments, and leave the work to the table."""
