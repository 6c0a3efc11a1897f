"""Word alignment, symmetrisation and sentence alignment."""
