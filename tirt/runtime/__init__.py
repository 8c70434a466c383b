"""Starts Taichi, and holds tables and maths on the device."""
