"""Finding landmarks: appearance engines, the shape game, uncertainty, training."""
