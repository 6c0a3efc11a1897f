"""The surface, deep-syntactic and semantic layers, and how each is derived from the one above it."""
