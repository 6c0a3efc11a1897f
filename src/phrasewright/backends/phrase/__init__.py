"""The phrase-based method."""
