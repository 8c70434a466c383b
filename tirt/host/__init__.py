"""What needs no Taichi: errors, options, scenes, packing and image files."""
