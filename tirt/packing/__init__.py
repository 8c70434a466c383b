"""Turns a checked scene into the tables that the device reads. NumPy only."""
