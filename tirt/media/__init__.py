"""Participating media."""

from tirt.media.medium import Medium

__all__ = ["Medium"]
