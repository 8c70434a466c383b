"""Lights that are not shapes."""

from tirt.lights.sky import Sky

__all__ = ["Sky"]
