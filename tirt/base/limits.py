"""The limits on what tirt accepts. docs/limits.md states them for users."""

MAX_SIDE = 16_384
MAX_PIXELS = 8192 * 8192
MAX_SHADER_PIXELS = 2**23  # on Vulkan and Metal, where a buffer may not pass 1 GiB
MAX_WINDOW_SIDE = 4096
MAX_SPP = 2**30
MAX_DEPTH = 10_000
MAX_SEED = 2**32 - 1
TIME_RANGE = (0.001, 1e8)  # in seconds
ERROR_RANGE = (1e-6, 1)
MAX_SHAPES = 2_000_000
MAX_MATERIALS = 2_000_000
MAX_TEXELS = 16_384 * 8192  # in all of a scene's images
MAX_NESTED_TEXTURES = 8
MAX_LIGHTS = 100_000
MAX_SCENE_FILE_BYTES = 64 * 2**20
MAX_IMAGE_FILE_BYTES = 2**31

MAX_SAMPLES = 2**50  # of an integration
MAX_DIMENSIONS = 128
MAX_COMPONENTS = 32
MAX_REPLICATES = 256

# Areas, squared distances and sums of radiance must stay well inside single precision.
MAX_LENGTH = 1e12
MIN_LENGTH = 1e-12
MAX_RADIANCE = 1e20
MAX_DENSITY = 1e20
MAX_IOR = 1000


def image_too_large(width: int, height: int) -> str | None:
    """The error message if an image of this size is past the limits, or else None."""
    if max(width, height) <= MAX_SIDE and width * height <= MAX_PIXELS:
        return None
    return f"{width} x {height} is past the limit of {MAX_SIDE:,} pixels a side and {MAX_PIXELS:,} in all"
