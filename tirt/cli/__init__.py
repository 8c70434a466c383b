"""The command line. A command is a function, and its docstring is its help.

Commands import NumPy and Taichi only once they run, so that help is instant.
"""
