"""Word sense disambiguation from the whole source sentence (Carpuat and Wu 2007)."""
