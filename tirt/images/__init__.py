"""Reads and writes image files, for textures, `compare` and stored renders alike. No Taichi."""
