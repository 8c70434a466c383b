"""The Taichi runtime and the maths that runs on it: random numbers, samplers and warps."""
