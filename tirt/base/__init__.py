"""Utilities for all other packages: errors, limits, files, statistics and hardware. None imports Taichi."""
