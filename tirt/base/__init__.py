"""What all the rest builds on: errors, limits, files, statistics and the machine. No Taichi."""
