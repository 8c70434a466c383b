"""Uniform grids: the builder on the host, and the traversal on the device."""
