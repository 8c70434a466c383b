"""The parts of a renderer: shapes, materials, lamps, camera and film."""
