"""What all the rest builds on: errors, limits, files, images, statistics and the machine. No Taichi."""
