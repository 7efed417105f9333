"""Tools for working on cullproof. They are not installed with it."""
