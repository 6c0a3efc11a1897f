"""From text to a surface tree, and from there to a deep tree."""
