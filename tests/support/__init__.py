"""What tests share: builders, slow twins of fast routines, and access to outside tools."""
