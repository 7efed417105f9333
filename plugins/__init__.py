"""The plug-ins for other engines, which `cullproof plugin` writes out."""
