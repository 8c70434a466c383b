"""Reads image files, for textures, `compare` and stored renders alike. No Taichi."""
