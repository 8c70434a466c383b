"""What runs in a window: `tirt.preview`, and the demos' arriving points."""
