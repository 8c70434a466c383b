"""The Monte Carlo engine behind `tirt.integrate` and the demos.

It averages a trial: a `@ti.func` of `(numbers, sample)` that returns a number or a vector.
"""
