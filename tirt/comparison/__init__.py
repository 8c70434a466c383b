"""`tirt.compare`: whether an image is wrong or only noisy. NumPy only, until it has to render a reference."""
