"""Writes tirt/sampling/sobol_orders.txt. Run it again when the path loop's dimensions change.

Any orders give an unbiased image with every pair stratified. These also spread the pairs well against each other:
pair by pair, a beam search picks the columns that minimise the variance that Owen-scrambled points have on a generic
integrand, in which directions and early bounces count most.
"""

import numpy as np

from tirt.integrators.interaction import DIMENSIONS_PER_BOUNCE, DIRECTION
from tirt.sampling import sobol_table

SMOOTHNESS = 1.5  # between an integrand with edges (1) and a smooth one (2)
DIGITS, ALL_DIGITS = 16, 32  # the renderer reads 16; the columns after those are random
BEAM, CANDIDATES = 16, 64

DIGIT_STRINGS = np.arange(2**DIGITS)
LEADING_ZEROS = np.log2(np.where(DIGIT_STRINGS, DIGIT_STRINGS & -DIGIT_STRINGS, 2**DIGITS))
# How strongly two points that share this many leading digits are correlated; its mean is zero.
CORRELATION = 1 - (2 - 2**-SMOOTHNESS) * 2 ** (-SMOOTHNESS * LEADING_ZEROS)


def importance(pair):
    bounce, use = divmod(pair - DIRECTION, DIMENSIONS_PER_BOUNCE)
    return 0.2 * 0.7 ** max(bounce, 0) * (1 if pair >= DIRECTION and use == 0 else 0.25)


def best_order(factor, product, random):
    """The columns that make the mean of factor[point] × product[index] least, at every power of two."""
    beam = [(0.0, [1], np.array([0, 1]))]
    for digit in range(1, DIGITS):
        half, longer = 2**digit, []
        for score, columns, points in beam:
            tried = half | random.permutation(half)[:CANDIDATES]
            sums = factor[points] @ product[:half] + factor[points ^ tried[:, None]] @ product[half : 2 * half]
            for best in np.argsort(sums)[: BEAM // 2]:
                variance, column = sums[best] / (2 * half) - 1, tried[best]
                longer.append((score + np.log(variance), [*columns, column], np.r_[points, points ^ column]))
        beam = sorted(longer, key=lambda entry: entry[0])[:BEAM]
    return beam[0][1:]


def main():
    random, product = np.random.default_rng(0), np.ones(2**DIGITS)
    orders = np.empty((sobol_table.PAIRS, DIGITS), int)
    for pair in sorted(range(sobol_table.PAIRS), key=importance, reverse=True):
        weight = importance(pair)
        factor = (1 + weight * CORRELATION) * (1 + weight * CORRELATION[sobol_table.pascal(DIGIT_STRINGS)])
        orders[pair], points = best_order(factor, product, random)
        product *= factor[points]
    leading = 2 ** np.arange(DIGITS, ALL_DIGITS)
    orders = np.c_[orders, leading | random.integers(leading, size=(sobol_table.PAIRS, len(leading)))]
    np.savetxt(sobol_table.ORDERS_FILE, orders, "%d", header="Written by tests/bench/search_sobol_orders.py")


if __name__ == "__main__":
    main()
