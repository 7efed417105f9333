"""What commands found, for people and for programs to read."""
