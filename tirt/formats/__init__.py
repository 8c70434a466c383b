"""Reads and writes scene files."""
