"""The table behind the Sobol sampler.

Every pair of dimensions holds the points of Sobol's first two dimensions, which are stratified at every power of
two, but visits them in an order of its own. An order is an upper triangular matrix over GF(2) applied to the index,
kept as its columns, and chosen so that the pairs are well spread against each other too.

Digits are stored backwards throughout: bit 0 is the first binary digit.
"""

from pathlib import Path

import numpy as np

from tirt.base.arrays import Array

PAIRS = 64  # later ones reuse these orders, scrambled afresh
ORDERS_FILE = Path(__file__).with_name("sobol_orders.txt")


def pascal(digits: Array) -> Array:
    """Sobol's second dimension from the first: a product with Pascal's triangle mod 2."""
    for shift, mask in ((1, 0x55555555), (2, 0x33333333), (4, 0x0F0F0F0F), (8, 0x00FF00FF), (16, 0xFFFF)):
        digits = digits ^ ((digits >> shift) & mask)
    return digits


def span(columns: Array) -> Array:
    """Entry i along the last axis is the XOR of the columns that the bits of i select."""
    entries = np.zeros_like(columns, shape=(*columns.shape[:-1], 1))
    for bit in range(columns.shape[-1]):
        entries = np.concatenate([entries, entries ^ columns[..., bit, None]], axis=-1)
    return entries


def lookup_table(digits: int) -> Array:
    """Point i of a pair is the XOR, over the bytes b of i, of `table[pair, 256 * b + that byte]`.

    x is in the low half of an entry and y in the high.
    """
    columns = np.loadtxt(ORDERS_FILE, f"uint{2 * digits}", usecols=range(digits))
    both = columns | pascal(columns) << digits
    return span(both.reshape(PAIRS, -1, 8)).reshape(PAIRS, -1)
