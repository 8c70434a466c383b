"""The parts of a renderer: shapes, grids, textures, materials, media, lamps, camera and film."""
