"""What a render is asked for and what it gives: options, results, their files and merges. No Taichi."""
