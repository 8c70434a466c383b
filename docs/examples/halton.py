"""A sampler: the Halton sequence, shifted at random in each pixel (Cranley and Patterson's rotation)."""

import numpy as np

import tirt
from tirt import ti, vec2

PRIMES = [n for n in range(2, 54) if all(n % divisor for divisor in range(2, n))]


@ti.func
def radical_inverse(index, base):
    """The digits of the index, mirrored about the point."""
    inverse, worth = 0.0, 1.0
    while index > 0:
        worth /= base
        inverse += index % base * worth
        index //= base
    return inverse


class Halton(tirt.Sampler):
    def tables(self):
        return {"primes": np.array(PRIMES)}

    @ti.func
    def draw(self, sample, dimension):
        u = self.random(sample, dimension)  # for the later dimensions, where large bases would do harm
        if dimension < ti.static(len(PRIMES) // 2):
            x, y = self.primes[2 * dimension], self.primes[2 * dimension + 1]
            shift = (tirt.random_words(sample.key, dimension) >> ti.u32(8)) / 2**24
            u = ti.math.fract(vec2(radical_inverse(sample.index, x), radical_inverse(sample.index, y)) + shift)
        return u


if __name__ == "__main__":
    print(check := tirt.check(Halton()))
    assert check
    study = tirt.converge("quads", sampler=[Halton(), "independent"], width=32, spp=64)
    halton, independent = (row["mse"] for row in study.rows if row["spp"] == 64)
    print(f"at 64 spp, independent samples have {independent / halton:.1f} times Halton's squared error")
    assert halton < independent
