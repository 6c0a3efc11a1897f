"""The transfer method: parse, map the deep tree, and generate."""
