"""Keeps launches short enough for Ctrl-C, which waits for a running kernel, and for a desktop's watchdog."""

MOST_GROWTH = 16  # from one launch to the next, which may be costlier


def next_size(size: int, took: float, wanted: float, planned: int) -> int:
    """How much work should take `wanted` seconds, after `size` took `took`. `planned` is what had been allowed."""
    return min(int(size * wanted / took), max(int(MOST_GROWTH * size), planned))
