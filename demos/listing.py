"""The experiments' names and sizes."""

from typing import NamedTuple

FEWEST_SAMPLES = 100


class Demo(NamedTuple):
    shows: str
    samples: int
    samples_on_cpu: int
    most_samples: int = 2**44


DEMOS = {
    "pi": Demo("π from points in a square, plain and jittered", 2**31 - 1024, 2**29 - 1024),
    "buffon": Demo("π from needles on floorboards", 2**24, 2**24),
    "rejection": Demo("Las Vegas samplers, and what they cost a GPU", 2**22, 2**22),
    "dirs": Demo("Random directions by inversion, timed against rejection", 2**24, 2**24),
    "integrate": Demo("Integrals in one dimension, and importance sampling", 2**20, 2**20),
    "distributions": Demo("Dice, urns, lamps and a density, each with its χ²", 100_000, 100_000),
    "variance": Demo("Error against n, Bessel's correction, bias, and rare events", 2**24, 2**24),
    "efficiency": Demo("Estimators ranked by variance × time", 2**28, 2**19),
    "dimensions": Demo("Quadrature against Monte Carlo in 1 to 16 dimensions", 2**16, 2**16, 2**24),
}
