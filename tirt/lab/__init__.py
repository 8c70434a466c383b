"""Measurements: `tirt.converge`, and the Monte Carlo engine behind `tirt.integrate` and the demos.

The engine averages a trial: a `@ti.func` of `(numbers, sample)` that returns a number or a vector.
"""
