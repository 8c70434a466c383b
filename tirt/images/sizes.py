"""Splits images into bands of rows, and scales image sizes down."""

PIXELS_AT_A_TIME = 2**15


def bands(height: int, width: int, multiple: int = 1) -> list[slice]:
    """Splits an image's rows into slices small enough that temporary arrays stay in the processor's cache."""
    step = max(1, PIXELS_AT_A_TIME // width // multiple) * multiple
    return [slice(top, min(top + step, height)) for top in range(0, height, step)]


def shrunk(width: int, height: int, most_pixels: int) -> tuple[int, int]:
    """Scales a size down to about `most_pixels`, keeping its aspect ratio. A smaller size is unchanged."""
    scale = min(1, (most_pixels / (width * height)) ** 0.5)
    return max(1, round(width * scale)), max(1, round(height * scale))
