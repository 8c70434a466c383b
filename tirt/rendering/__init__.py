"""Runs a render and keeps its result: options, the kernel, the film, checkpoints and merging."""
