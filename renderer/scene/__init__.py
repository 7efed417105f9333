"""What is in the world: objects stored as arrays, and the handles that edit them."""
